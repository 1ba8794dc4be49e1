"""Which chat a shim speaks for. A client that restarts its shim finds the same chat, with its name and claims."""

import hmac
import os
import re
import sys
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from itertools import count
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from rooms.home import credentials, processes
from rooms.home.config import config

# Leaves most of a name's length to the branch.
CLIENT_LENGTH = 24
# Clients whose name for themselves does not start with the word that people use for them.
KNOWN_AS = {"visual studio code": "vscode"}
UNNAMED = "agent"


class Identity:
    def __init__(self, client: str, folder: str) -> None:
        self.client, self.folder = client, folder
        self._pid = _client_pid()

    def learn_client(self, client_name: str) -> None:
        """`claude-code` is claude, and `codex-mcp-client` is codex."""
        known = next((word for name, word in KNOWN_AS.items() if client_name.lower().startswith(name)), client_name)
        self.client = self.client or next(iter(re.findall(r"[^\W_]+", known.lower())), "")[:CLIENT_LENGTH]

    @property
    def facts(self) -> dict[str, object]:
        """The pid is the client's, so that the chat ends with the client and not with the shim."""
        facts = {"runtime": self.client or UNNAMED, "session_id": self._credential, "cwd": self.folder}
        return facts | {"pid": self._pid} if self._pid else dict(facts)

    @cached_property
    def _credential(self) -> str:
        """One client may run several shims in a folder, so each takes the first free seat and keeps it locked.

        That waits for the first tool call, by when the shim that this one replaces has gone.
        """
        seats = config().home / "shims"
        seats.mkdir(exist_ok=True)
        _forget_departed(seats)
        owner = f"{processes.started_at(self._pid) or 0:.2f} {self.client} {self.folder}"
        for number in count():
            seat = f"{self._pid}-{sha256(os.fsencode(owner)).hexdigest()[:16]}-{number}"
            with suppress(Timeout):
                self._seat = FileLock(seats / seat, blocking=False)
                self._seat.acquire()
                break
        return hmac.new(credentials.for_agents().encode(), seat.encode(), sha256).hexdigest()[:32]


def _client_pid() -> int:
    """The nearest ancestor that is not just a launcher, such as `uvx meat-proxy mcp` or `sh -c 'meat-proxy mcp'`."""
    ending = " ".join(["", *sys.argv[1:]])
    with suppress(*processes.UNREADABLE):
        for process in psutil.Process().parents():
            if not " ".join(process.cmdline()).endswith(ending):
                return process.pid
    return os.getppid()


def _forget_departed(seats: Path) -> None:
    for seat in seats.iterdir():
        pid = seat.name.partition("-")[0]
        if pid.isdecimal() and not psutil.pid_exists(int(pid)):
            with suppress(OSError):
                seat.unlink()
