from pathlib import Path
from typing import Literal, NamedTuple

from bridge.clients import envelope
from bridge.clients.turns import storable

Activity = Literal["busy", "waiting on approval", "idle", "closed"]

# A chat with no name goes by its first prompt, which can be pages long.
TITLE_CHARACTERS = 80


class SavedChat(NamedTuple):
    """A chat as its app's own files describe it, whether or not it has ever spoken to Meat Proxy."""

    app: str
    id: str
    title: str
    cwd: str
    updated: float
    transcript: Path | None  # None until its first prompt.
    in_desktop_app: bool = False


def as_title(text: str) -> str:
    line = " ".join(envelope.opened(storable(text[: TITLE_CHARACTERS * 20])).split())
    return line if len(line) <= TITLE_CHARACTERS else line[: TITLE_CHARACTERS - 1] + "…"
