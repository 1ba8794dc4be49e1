"""The one list of needs. It is worked out from the database at each look, and never stored."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from rooms.home import command_lines
from rooms.models import Agent, Chat, Room
from rooms.needs import places, records
from rooms.needs.places import Place


class Choice(NamedTuple):
    """A button on the need's card, and `meat-proxy answer NUMBER 1` for the first."""

    label: str
    # Gets the person's name, which is empty in a terminal. It may return a line to show them.
    act: Callable[[str], str | None]


class Command(NamedTuple):
    """A command that handles the need, where that is not `meat-proxy answer`."""

    label: str
    # The program and its arguments, not quoted.
    words: Sequence[str]

    def __str__(self) -> str:
        return command_lines.for_typing(self.words)


class Need(NamedTuple):
    # Its card on the board is templates/board/needs/<kind>.html, or without one, the plain board/need.html.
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
    # What else its own card shows.
    details: Mapping[str, Any] = {}

    # What an alert says after the agent's or the room's name. It leaves the machine, so it is a fixed phrase.
    alert: str = "needs you"
    # More plain text, for the terminal and the plain card. It may hold an agent's words.
    body: str = ""

    # Where to go. Left out, it is where the agent or the room works.
    chat: Chat | None = None
    at: Place | None = None

    # The ways to handle it. The first that it has is the one recommended.
    commands: Sequence[Command] = ()
    choices: Sequence[Choice] = ()
    # For an answer in words. It gets the person's name and the words.
    answer: Callable[[str, str], str | None] | None = None
    dismiss: Callable[[], object] | None = None
    # For news, which nothing else ends: Dismiss puts it out of sight for good.
    may_hide: bool = False

    # It is left out while another need in its room says better what is wrong.
    is_last_resort: bool = False

    @property
    def key(self) -> str:
        return f"{self.kind}-{self.identity}"

    @property
    def may_be_dismissed(self) -> bool:
        """For templates, which would call `dismiss` if they named it."""
        return self.may_hide or self.dismiss is not None

    @property
    def whose_room(self) -> Room | None:
        """Also for one that is shown in every room."""
        return self.room or (self.agent.room if self.agent else None)

    def is_shown_in(self, room: Room | None) -> bool:
        """None stands for all rooms."""
        return not room or self.room in (None, room)

    @property
    def place(self) -> Place:
        return self.at or places.of(self.chat, self.agent, self.room)


Finder = Callable[[], Iterable[Need]]
_finders: list[Finder] = []


def finds_needs(finder: Finder) -> Finder:
    """Register a function that lists the needs of one kind. It runs at every look, so it only reads, and little."""
    _finders.append(finder)
    return finder


def found() -> list[Need]:
    """With those that the human has hidden."""
    return [need for find in _finders for need in find()]


def current(room: Room | None = None) -> list[Need]:
    """In all rooms or in one. The longest-waiting is first, so a new need never moves one that is being answered."""
    needs = [need for need in found() if need.is_shown_in(room)]
    hidden = records.hidden_among([need.key for need in needs if need.may_hide])
    needs = [need for need in needs if need.key not in hidden]
    explained = {need.whose_room for need in needs if not need.is_last_resort}
    needs = [need for need in needs if not (need.is_last_resort and need.room in explained)]
    return sorted(needs, key=lambda need: (need.since, need.key))
