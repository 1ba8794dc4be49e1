"""What has happened, for a terminal: since the last look, and as it happens."""

from typing import Any

from meatproxy_site.api import needs
from meatproxy_site.api.routes import route
from rooms.core import changes
from rooms.core.database import in_database
from rooms.mail import lines
from rooms.members import directory, pauses, troubles
from rooms.models import Message, Room
from rooms.needs import registry
from rooms.transcripts import news
from rooms.work import work_list

# A need that comes with time alone, such as a stall, is noticed this soon.
FOLLOW_S = 10


@route("glance")
def glance(after: int | None = None) -> dict[str, Any]:
    happened = news.since(after)
    return {
        "needs": needs.described(registry.current()),
        "paused": [str(pause) for pause in pauses.in_force()],
        "agents": [
            {"name": entry.agent.name, "room": entry.agent.room.label, "state": _state(entry)}
            for entry in work_list.listing().entries
            if entry.agent.is_member and not entry.agent.room.archived_at
        ],
        "messages": [_described(message) for message in happened.latest],
        "counts": happened.counts,
        "newest": happened.newest,
    }


@route("follow")
async def follow(room: str, cwd: str, after: int | None = None, known: list[int] | None = None) -> dict[str, Any]:
    """The room's messages after this one, and its needs, as soon as either is news. At first, its last few."""
    found = await in_database(directory.existing_or_of_repository, room, cwd)

    def look() -> dict[str, Any] | None:
        seen = _look(found, after)
        return seen if seen["messages"] or {need["number"] for need in seen["needs"]} != set(known or ()) else None

    if after is None:
        return await in_database(_look, found, after)
    return await changes.until(look, changes.of_room(found.pk), timeout=FOLLOW_S) or await in_database(
        _look, found, after
    )


def _state(entry: work_list.Entry) -> str:
    """A chat at a prompt is in the middle of a turn, but to call it busy would hide that it has stopped."""
    stopped = troubles.chat_of(entry.agent)
    return troubles.WORDS[stopped.trouble] if stopped else entry.presence


def _look(room: Room, after: int | None) -> dict[str, Any]:
    said = [_described(message) for message in news.in_room(room, after)]
    return {"room": room.label, "messages": said, "needs": needs.described(registry.current(room))}


def _described(message: Message) -> dict[str, Any]:
    return {**lines.data(message), "room": message.room.label}
