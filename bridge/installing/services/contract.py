"""What a service manager offers, and what they all need."""

import os
import subprocess
from pathlib import Path
from typing import Protocol

from bridge.clients.capabilities import INSTALLING
from rooms.home.config import config
from rooms.home.refused import Refused

# Above the time that a manager itself gives a server to stop.
COMMAND_S = 120


class Manager(Protocol):
    TITLE: str

    def is_available(self) -> bool: ...

    def file(self) -> Path: ...

    def definition(self) -> bytes:
        """What the file should hold."""

    def is_enabled(self) -> bool:
        """Whether the next login starts the server."""

    def is_running(self) -> bool: ...

    def start(self) -> None:
        """Now, and at every login."""

    def stop(self) -> None:
        """Now, and for good. It is no error if it was never started."""


def environment() -> dict[str, str]:
    """Settings are not here but in config.toml. PATH is, because the server starts the clients."""
    path = dict.fromkeys(folder for folder in os.get_exec_path() if Path(folder).is_absolute())
    # Where the server looks for the clients' files. A login session does not read the shell's profile.
    variables = [name for installing in INSTALLING.all().values() for name in installing.FOLDER_VARIABLES]
    folders = {name: os.environ.get(name, "").strip() for name in variables}
    chosen = {name: str(Path(folder).expanduser().absolute()) for name, folder in folders.items() if folder}
    return {"MEATPROXY_HOME": str(config().home), **chosen, "PATH": os.pathsep.join(path)}


def run(*argv: str) -> str:
    try:
        done = subprocess.run(
            argv, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", timeout=COMMAND_S
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Refused(f"`{' '.join(argv)}` failed: {error}.") from None
    if done.returncode:
        raise Refused(f"`{' '.join(argv)}` failed: {done.stderr.strip().rstrip('.') or f'exit {done.returncode}'}.")
    return done.stdout


def succeeds(*argv: str) -> bool:
    try:
        run(*argv)
    except Refused:
        return False
    return True
