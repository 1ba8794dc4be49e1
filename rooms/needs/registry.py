"""The one list of needs. It is worked out from the database at each look, and never stored."""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from rooms.models import Agent, Room


class Need(NamedTuple):
    # Its card on the board is templates/board/needs/<kind>.html.
    kind: str
    # The same for as long as the need lasts, and never that of another of its kind, past ones included.
    identity: int | str
    # One line of plain text. It may hold an agent's words.
    text: str
    since: datetime
    # Both are None if it comes from a chat, which need not have joined a room.
    room: Room | None = None
    agent: Agent | None = None
    # When it will go by itself.
    expires_at: datetime | None = None
    # What else its card shows.
    details: Mapping[str, Any] = {}

    @property
    def key(self) -> str:
        return f"{self.kind}-{self.identity}"


Finder = Callable[[], Iterable[Need]]
_finders: list[Finder] = []


def finds_needs(finder: Finder) -> Finder:
    """Register a function that lists the needs of one kind. It runs at every look, so it only reads, and little."""
    _finders.append(finder)
    return finder


def current() -> list[Need]:
    """In all rooms, the longest-waiting first, so that a new need never moves the one that is being answered."""
    return sorted((need for find in _finders for need in find()), key=lambda need: (need.since, need.key))
