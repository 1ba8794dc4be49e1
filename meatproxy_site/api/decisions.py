"""Pinning and unpinning from a terminal, with the human's credential."""

from typing import Any

from meatproxy_site.api.routes import route
from rooms.members import directory
from rooms.models import Decision
from rooms.work import decisions


@route("decisions")
def pinned(room: str, cwd: str) -> dict[str, Any]:
    found = directory.existing(room, cwd)
    return {"room": found.label, "decisions": [_data(each) for each in decisions.of(found)]}


@route("decisions/pin")
def pin(room: str, cwd: str, text: str) -> dict[str, Any]:
    return _data(decisions.pin("", directory.existing(room, cwd), text))


@route("decisions/unpin")
def unpin(room: str, cwd: str, number: int) -> dict[str, Any]:
    return _data(decisions.unpin(directory.existing(room, cwd), number))


def _data(decision: Decision) -> dict[str, Any]:
    said = {"text": decision.text, "by": decision.pinned_by, "at": decision.pinned_at.isoformat()}
    return {"number": decision.pk, "room": decision.room.label, **said}
