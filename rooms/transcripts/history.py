"""Reading a room's past. It consumes nothing."""

from rooms.home import limits
from rooms.home.refused import Refused
from rooms.models import Message, Room
from rooms.transcripts import search


def check_request(limit: int, query: str) -> None:
    search.words_of(query)
    if not 1 <= limit <= limits.PAGE:
        raise Refused(f"limit must be from 1 to {limits.PAGE}, not {limit}. Use query to reach older messages.")


def latest(room: Room, limit: int, query: str = "") -> list[Message]:
    """The newest messages, or the newest that match, newest first."""
    if query.strip():
        return search.find(query, room=room, limit=limit)
    return list(room.messages.order_by("-pk")[:limit])
