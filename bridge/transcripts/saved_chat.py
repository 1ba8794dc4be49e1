"""What a client's own files say of its chats."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from bridge.transcripts import prompts
from bridge.transcripts.jsonl import Unread
from bridge.transcripts.turns import Entry
from rooms.home.limits import storable

# `open` is all that can be said if its client uses a word that we do not know.
Activity = Literal["busy", "waiting on approval", "idle", "open", "closed"]

# A chat with no name goes by its first prompt, which can be pages long.
TITLE_CHARACTERS = 80


class SavedChat(NamedTuple):
    """A chat as its client's own files describe it, whether or not it has ever spoken to Meat Proxy."""

    app: str
    id: str
    title: str
    cwd: str
    updated: float
    transcript: Path | None  # None until its first prompt.
    in_desktop_app: bool = False


class App(NamedTuple):
    """One value of the tools' `app` argument: a list of chats. A client has two if its desktop app keeps its own."""

    name: str
    client: str
    chats: Callable[[], list[SavedChat]]
    hint: str = ""
    # A chat of this list can be begun only in the desktop app's window.
    starts_in_window: bool = False


class Goal(NamedTuple):
    status: str
    objective: str
    tokens_used: int | None
    token_budget: int | None

    def __str__(self) -> str:
        budget = f" of {self.token_budget}" if self.token_budget else ""
        return f"goal {self.status}, {self.tokens_used or 0}{budget} tokens used: {self.objective}"


def from_its_file(read: Callable[[Path, Unread], Iterator[Entry]]) -> Callable[[SavedChat, Unread], Iterator[Entry]]:
    """The `newest_first` of a client that keeps a file for each chat."""
    return lambda chat, unread: read(chat.transcript, unread) if chat.transcript else iter(())


def as_title(text: str) -> str:
    line = " ".join(prompts.opened(storable(text[: TITLE_CHARACTERS * 20])).split())
    return line if len(line) <= TITLE_CHARACTERS else line[: TITLE_CHARACTERS - 1] + "…"
