"""The routes into an idle chat, and what a client's adapter says about them."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class Route(StrEnum):
    REWAKE = "rewake"
    INBOX = "inbox"
    APP_SERVER = "app-server"
    QUEUE = "queue"


@dataclass(frozen=True)
class Sighting:
    """What a client itself shows of one chat. None means that it says nothing on that point."""

    gone: bool = False
    # The best route that the server can take. Empty for none.
    route: str | None = None
    idle: bool | None = None
    # When its turn ended, from a client that fires a hook for every ending but Esc.
    interrupted_at: datetime | None = None
    pid: int | None = None
    # A route that turned out not to work, and why.
    fault: tuple[Route, str] | None = None


@dataclass(frozen=True)
class OpenChat:
    session_id: str
    cwd: str = ""
    title: str = ""
    busy: bool | None = None


class NotSent(Exception):
    """It is certain that a wake-up did not reach its chat, so it can be tried again later."""


class Broken(NotSent):
    """The route will not work for this chat, so the next one is due."""
