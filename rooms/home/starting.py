"""Starting the server in the background, for the shim and for a machine with no service manager."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Collection
from pathlib import Path

from filelock import FileLock

from rooms.home import client, credentials, interpreter
from rooms.home.config import config
from rooms.home.refused import REFUSED, Refused

SERVE = interpreter.meat_proxy("serve")
# A first start compiles Django and migrates, which on a busy laptop takes a good part of this.
START_S = 90
# How long a server that someone else has just started gets to answer.
RIVAL_S = 20
# Only what `serve` says before its own log is open. Its stdout holds a sign-in link, so that is never kept.
START_LOG = "start.log"
# Held by a server that uses the home's SQLite file.
SQLITE_LOCK = "server.lock"


def ensure_server(withheld: Collection[str] = ()) -> bool:
    """Return once the server answers, starting one if none does. True if this call started it.

    It does not inherit the `withheld` variables. Whatever may run in a chat names those that the clients set.
    """
    if config().server_url or client.health():  # Another machine's is not ours to start.
        return False
    log = credentials.create_home() / START_LOG
    with FileLock(config().home / "start.lock"):
        if client.health():
            return False
        server = _start(log, withheld)
        deadline = time.monotonic() + START_S
        while not client.health():
            if server.returncode == 0:  # It found the home's lock taken.
                deadline = min(deadline, time.monotonic() + RIVAL_S)
            if server.returncode or time.monotonic() > deadline:
                raise Refused(_why_not(server.returncode))
            time.sleep(0.1)
        return server.returncode is None


def own_file(ending: str) -> Path:
    """Several processes can share a home if they share PostgreSQL, each on its own port."""
    return config().home / (f"server-{config().port}.{ending}" if config().database_url else f"server.{ending}")


def last_words() -> str:
    """The last thing that a server in the background said on stderr."""
    log = config().home / START_LOG
    lines = log.read_text(encoding="utf-8", errors="replace").strip().splitlines() if log.is_file() else []
    return lines[-1].removeprefix(REFUSED) if lines else f"it gave no reason. Look in {own_file('log')}."


def _start(log: Path, withheld: Collection[str]) -> subprocess.Popen[bytes]:
    inherited = {name: value for name, value in os.environ.items() if name not in withheld}
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    with log.open("wb") as errors:
        server = subprocess.Popen(
            SERVE,
            cwd=config().home,
            env=inherited | {"MEATPROXY_HOME": str(config().home)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            start_new_session=True,
            creationflags=flags,
        )
    threading.Thread(target=server.wait, name="reap the server", daemon=True).start()
    return server


def _why_not(exit_code: int | None) -> str:
    if exit_code:
        return f"the server did not start: {last_words()}"
    return (
        f"a server is running for {config().home}, but does not answer at {config().url}. "
        "It is stuck or on another port: `meat-proxy install` restarts it."
    )
