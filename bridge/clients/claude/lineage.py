"""Where a chat in the background came from. ← and /background move one there under a new id, and /fork copies one."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress

from bridge.clients.claude import sessions
from bridge.clients.claude.client import JOB_VARIABLE
from bridge.clients.claude.folders import settings_folder
from bridge.clients.contract import Event, Json, Source, text_in


def source_of(event: Event, environment: Mapping[str, str]) -> Source | None:
    if not (event.is_copy or environment.get(JOB_VARIABLE)):
        return None
    job = next((each for each in _jobs() if each.get("sessionId") == event.session_id), {})
    if moved_from := text_in(job, "movedFromSessionId") or _window_left_for(event.session_id):
        return Source(moved_from, has_moved=True)
    return Source(parent) if (parent := text_in(job, "forkParentSessionId")) else None


def successor_of(session_id: str) -> str:
    return next((text_in(job, "sessionId") for job in _jobs() if job.get("movedFromSessionId") == session_id), "")


def _jobs() -> Iterator[Json]:
    for file in settings_folder().glob("jobs/*/state.json"):
        with suppress(OSError, ValueError):  # Half written, or just removed.
            if isinstance(job := json.loads(file.read_bytes()), dict):
                yield job


def _window_left_for(session_id: str) -> str:
    """A job forgets where it was moved from at its first turn, and the window does not. Its id starts its chat's."""
    parked = (each for each in sessions.live_sessions() if each.parked_job and session_id.startswith(each.parked_job))
    return next((session.id for session in parked), "")
