"""The chats that are open now, from the file that each Claude Code process keeps about itself."""

import json
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from bridge.clients.claude.folders import settings_folder
from rooms.home import processes

# A process writes `startedAt` after it starts. This allows for the coarse clock behind a process's start time.
CLOCK_SLACK_S = 2
# With `shell`, the turn is over and a command runs on in the background.
IS_IDLE = {"idle": True, "shell": True, "busy": False, "waiting": False}


class LiveSession(NamedTuple):
    id: str
    pid: int
    cwd: str
    name: str
    status: str  # One of IS_IDLE, or a word that a later version has added.
    inbox: Path | None
    started: float
    written_at: datetime
    waiting_for: str
    # The job in the background that this window has moved its chat to.
    parked_job: str = ""

    @property
    def is_idle(self) -> bool | None:
        return IS_IDLE.get(self.status)


def live_sessions() -> list[LiveSession]:
    """An entry outlives a killed process, whose pid may be another's by now. Those are left out."""
    return list(filter(None, map(_read, sorted(settings_folder().glob("sessions/*.json")))))


def of_process(pid: int) -> LiveSession | None:
    return _read(settings_folder() / "sessions" / f"{pid}.json")


def live_session(session_id: str) -> LiveSession | None:
    return next((session for session in live_sessions() if session.id == session_id), None)


def _read(file: Path) -> LiveSession | None:
    try:
        entry = json.loads(file.read_bytes())
        return _session(entry, file) if _still_runs(entry) else None
    except (*processes.UNREADABLE, ValueError, TypeError, KeyError):
        return None  # Half written, just removed, or not an entry.


def _still_runs(entry: dict[str, Any]) -> bool:
    process = psutil.Process(int(entry["pid"]))
    if process.status() == psutil.STATUS_ZOMBIE:
        return False
    if sys.platform == "linux" and "procStart" in entry:
        after_name = Path(f"/proc/{process.pid}/stat").read_bytes().rpartition(b")")[2].split()
        return after_name[19].decode() == str(entry["procStart"])  # Field 22: clock ticks from boot to its start.
    return processes.created_at(process) <= float(entry["startedAt"]) / 1000 + CLOCK_SLACK_S


def _session(entry: dict[str, Any], file: Path) -> LiveSession:
    def text(key: str) -> str:
        return str(entry.get(key) or "")

    return LiveSession(
        id=entry["sessionId"],
        pid=int(entry["pid"]),
        cwd=text("cwd"),
        name=text("name"),
        status=text("status"),
        inbox=Path(inbox) if (inbox := text("messagingSocketPath")) else None,
        started=float(entry.get("startedAt") or 0) / 1000,
        written_at=datetime.fromtimestamp(file.stat().st_mtime, UTC),
        parked_job=text("parkedJobId"),
        waiting_for=text("waitingFor"),
    )
