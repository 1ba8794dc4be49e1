"""The server that is running for this home: whether it is up to date, and stopping it."""

import hashlib
import socket
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from bridge.installing.settings_files import files
from rooms.home import client, credentials, starting
from rooms.home.config import config
from rooms.home.processes import UNREADABLE, ask_to_stop, matching
from rooms.home.refused import Refused

PACKAGES = ("rooms", "claims", "secrets_gate", "bridge", "meatproxy_site")
# A clean stop takes well under a second, so one that needs this long is stuck.
STOP_S = 15
ANSWER_S = 5


def fingerprint() -> dict[str, str]:
    """What a server reads only as it starts. An install from git changes the code under one version number."""
    root = Path(__file__).resolve().parents[3]
    code = [file for package in PACKAGES for file in (root / package).rglob("*") if "__pycache__" not in file.parts]
    settings = [config().file, config().home / credentials.AGENT_TOKEN, config().home / credentials.HUMAN_TOKEN]
    return {"Python": sys.prefix, "code": _digest(sorted(code)), "settings": _digest(settings)}


def describe(token: str = "", timeout: float = ANSWER_S) -> dict[str, Any]:
    """What the server says of itself. Refused unless it answers, and takes this token or else the home's."""
    with suppress(ValueError):
        if isinstance(facts := client.call("status", token=token, timeout=timeout), dict) and "fingerprint" in facts:
            return facts
    raise Refused(f"what answers at {config().url} is not Meat Proxy. Check the URL.")


def outdated(facts: dict[str, Any]) -> list[str]:
    """What has changed since that server started."""
    return [name for name, digest in fingerprint().items() if facts["fingerprint"].get(name) != digest]


def is_current() -> bool:
    try:
        return not outdated(describe())
    except Refused:
        return False


def fault() -> dict[str, Any]:
    """What this home's server says is wrong with its database: a `cause` and a `remedy`, and its `pid`."""
    found = (client.health() or {}).get("fault")
    return found if isinstance(found, dict) and found.get("home") == str(config().home) else {}


def processes() -> list[psutil.Process]:
    """Found by the home's locks, which also finds one that is stuck, on its old port or on its old database."""
    return matching(lambda process: "serve" in process.cmdline() and _holds_a_lock(process)) or _without_a_home()


def stop() -> bool:
    """True if there was one to stop."""
    found = processes()
    for end in (ask_to_stop, psutil.Process.kill):
        for process in processes():
            with suppress(psutil.NoSuchProcess):
                end(process)
        deadline = time.monotonic() + STOP_S
        while processes() and time.monotonic() < deadline:
            time.sleep(0.1)
    return bool(found)


def refuse_if_port_is_taken() -> None:
    """Asked first, so that no client is set up to hand our token to another program."""
    with socket.socket() as probe:
        probe.settimeout(ANSWER_S)
        if probe.connect_ex(("127.0.0.1", config().port)) or any(map(_listens, processes())):
            return
    holder = "a Meat Proxy with another home" if client.health() else "another program"
    raise Refused(
        f"port {config().port} is busy: {holder} has it. Nothing was changed. "
        "Stop that, or choose a port: `MEATPROXY_PORT=8766 meat-proxy install`."
    )


def wait_until_up() -> None:
    """For a server that a service manager is starting."""
    deadline, log = time.monotonic() + starting.START_S, config().home / starting.START_LOG
    while not client.health():
        if b"Refused: " in (files.read(log) or b"") or time.monotonic() > deadline:
            raise Refused(f"the server did not start: {starting.last_words()}")
        time.sleep(0.1)


def _holds_a_lock(process: psutil.Process) -> bool:
    """The system may spell the home otherwise: through a link, or in another letter case."""
    files = (Path(file.path) for file in process.open_files())
    return any(file.match("server*.lock") and file.parent.samefile(config().home) for file in files)


def _without_a_home() -> list[psutil.Process]:
    """One whose home was deleted or moved, and its lock with it."""
    with suppress(*UNREADABLE):
        if (pid := fault().get("pid")) and "serve" in (process := psutil.Process(pid)).cmdline() and _listens(process):
            return [process]
    return []


def _listens(process: psutil.Process) -> bool:
    with suppress(*UNREADABLE):
        return any(found.laddr and found.laddr.port == config().port for found in process.net_connections("tcp"))
    return False


def _digest(paths: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in filter(Path.is_file, paths):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
