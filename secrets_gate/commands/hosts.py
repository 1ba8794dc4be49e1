"""The hosts that run_with_sudo may reach: those in ~/.ssh/config, and those in ssh-manager's list."""

import glob
import io
import re
import shlex
import subprocess
import tomllib
from collections.abc import Iterator
from pathlib import Path

from dotenv import dotenv_values

from rooms.home.config import config
from rooms.home.refused import Refused
from secrets_gate.runwindows import ssh

PLAIN_WORD = re.compile(r"\w[\w.:@%+-]*")  # Neither a pattern nor anything that ssh could take for an option.


def find(name: str) -> dict[str, str]:
    """Its name, address, port, login and key, as ssh will use them. Only a host that the human listed is found."""
    listed: dict[str, dict[str, str]] = {alias: {} for alias in _aliases(ssh.user_config(), set())}
    listed = _ssh_manager_hosts() | listed
    matches = [name] if name in listed else [known for known in listed if known.casefold() == name.casefold()]
    if len(matches) != 1:
        raise Refused(
            f"{name[:100]!r} is not one host of ~/.ssh/config or of the ssh-manager list. "
            f"The hosts are: {', '.join(sorted(listed)[:100]) or 'none'}. Leave server out for this machine."
        )
    entry = listed[matches[0]]
    options = [word for flag, key in (("-l", "user"), ("-p", "port")) if entry.get(key) for word in (flag, entry[key])]
    target = entry.get("host", matches[0])
    try:
        asked = subprocess.run(
            [*ssh.program(), "-G", *options, "--", target],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=ssh.CONNECT_S,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Refused(f"ssh could not be asked about {name}: {error}. Ask the human to check it.") from None
    if asked.returncode:
        raise Refused(f"ssh rejects the settings of {name}: {asked.stderr.strip()[:500]} Ask the human to fix them.")
    settings = dict(line.partition(" ")[::2] for line in asked.stdout.splitlines())
    return {
        "name": matches[0],
        "target": target,
        "address": settings["hostname"],
        "port": settings["port"],
        "login": settings["user"],
        "key": entry.get("keypath", ""),
        "overrides": ssh.overrides(settings),
    }


def _aliases(file: Path, seen: set[Path]) -> Iterator[str]:
    if not file.is_file() or file.resolve() in seen:
        return
    seen.add(file.resolve())
    for keyword, rest in re.findall(r"(?im)^[ \t]*(host|include)[ \t=]+(.*)$", _read(file)):
        try:
            words = shlex.split(rest, comments=True)
            included = [] if keyword.lower() == "host" else [found for word in words for found in _matching(word)]
        except (ValueError, RuntimeError) as error:
            raise Refused(f"{file} has a broken {keyword} line ({error}). Ask the human to fix it.") from None
        if keyword.lower() == "host":
            yield from filter(PLAIN_WORD.fullmatch, words)
        for other in included:
            yield from _aliases(other, seen)


def _matching(pattern: str) -> list[Path]:
    return sorted(map(Path, glob.glob(str(ssh.user_config().parent / Path(pattern).expanduser()))))  # noqa: PTH207


def _ssh_manager_hosts() -> dict[str, dict[str, str]]:
    """From ssh-manager's .env or TOML file. The passwords that it may hold are left there."""
    file = Path(config().ssh_manager_file or "~/.ssh-manager/.env").expanduser()
    if not config().ssh_manager_file and not file.is_file():
        return {}
    hosts: dict[str, dict[str, str]] = {}
    if file.suffix.lower() == ".toml":
        try:
            servers = tomllib.loads(_read(file)).get("ssh_servers", {})
            fields = [(name, key, value) for name, table in servers.items() for key, value in table.items()]
        except (ValueError, AttributeError, RecursionError) as error:
            raise Refused(
                f"{file} is not TOML with [ssh_servers.NAME] tables ({error}). Ask the human to fix it."
            ) from None
    else:
        variables = dotenv_values(stream=io.StringIO(_read(file)), interpolate=False)
        named = re.compile(r"(?i)SSH_SERVER_(\w+)_(HOST|USER|PORT|KEY_?PATH)")
        fields = [(m[1].lower(), m[2], value) for key, value in variables.items() if (m := named.fullmatch(key))]
    for name, key, value in fields:
        if (field := key.lower().replace("_", "")) in ("host", "user", "port", "keypath") and value:
            hosts.setdefault(name, {})[field] = str(value).strip()
    return {name: entry for name, entry in hosts.items() if "host" in entry}


def _read(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise Refused(f"{file} cannot be read: {error.strerror}. Ask the human to fix it.") from None
