"""Using another machine's server in place of one's own."""

import getpass
import os
import sys
from importlib.metadata import version
from typing import Any

from bridge.installing.server import running
from bridge.installing.settings_files import files
from bridge.installing.settings_files.files import Change
from bridge.installing.settings_files.formats import TOML, Settings
from bridge.installing.settings_files.parts import Part, removing
from rooms.home import credentials, values
from rooms.home.config import config, key_of
from rooms.home.refused import Refused

KEYS = ("server_url", "server_ca")
# Longer than at home, for a slow link.
ANSWER_S = 30


def choose(written: str) -> str:
    """Make it this process's server, and return the token that the person gives. Nothing is written."""
    try:
        os.environ["MEATPROXY_SERVER_URL"] = values.origin(written)
    except ValueError as error:
        raise Refused(f"--server must be {error}.") from None
    config.cache_clear()
    typed = getpass.getpass("This machine's token: ") if sys.stdin.isatty() else sys.stdin.readline(1000)
    token = typed.removeprefix("\ufeff").strip()
    if not (token.isascii() and token.isalnum()):
        raise Refused("that is not a token. `meat-proxy machines --issue NAME` prints one on the server's machine.")
    return token


def describe(token: str = "") -> dict[str, Any]:
    facts = running.describe(token, ANSWER_S)
    if not facts["machine"]:
        raise Refused("that is the server's own token. Issue this machine one with `meat-proxy machines --issue NAME`.")
    return facts


def remarks(facts: dict[str, Any]) -> list[str]:
    found = [f"using the one at {config().url}, which knows this machine as {facts['machine']}"]
    if config().url.startswith("http:") and config().address[0] not in ("127.0.0.1", "localhost", "::1"):
        found.append("This URL has no TLS, so use it only through a tunnel or a VPN.")
    if facts["version"] != version("meat-proxy"):
        found.append(
            f"The server runs {facts['version']}, and this machine {version('meat-proxy')}. Upgrade the older."
        )
    return found


def keep(token: str) -> None:
    file = credentials.agents_file()
    Change("token", file, files.read(file), f"{token}\n".encode(), private=True).apply()


def leaving() -> list[Change]:
    def forget(settings: Settings) -> None:
        for written in [key for key in settings if key_of(key) in KEYS]:
            del settings[written]

    token = config().home / credentials.MACHINE_TOKEN
    setting = Part("the server's URL", config().file, TOML, lambda _: None, forget)
    return [removing([setting]), Change("this machine's token", token, files.read(token), None)]
