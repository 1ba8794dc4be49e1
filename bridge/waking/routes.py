"""The routes into an idle chat, and what a client says about them."""

from datetime import datetime
from typing import NamedTuple

from bridge.clients.capabilities import WAKING
from rooms.models import Chat

# The one route that the server does not write to: a hook waits in the background, and wakes its chat by ending.
REWAKE = "rewake"


class Route(NamedTuple):
    # For `meat-proxy status`, after "woken".
    how: str
    # Only for a route on which nothing comes back, so that only a turn shows that it works: the fault if none starts.
    if_no_turn: str = ""


class Sighting(NamedTuple):
    """What a client itself shows of one chat. None means that it says nothing on that point."""

    gone: bool = False
    # The client holds it at this moment. Only a client whose ends `may_go_on` under the same id need say.
    is_open: bool = False
    # The best route that the server can take. Empty for none.
    route: str | None = None
    idle: bool | None = None
    # When its turn ended, from a client that fires a hook for every ending but Esc.
    interrupted_at: datetime | None = None
    pid: int | None = None
    # A route that turned out not to work, and why.
    fault: tuple[str, str] | None = None


class OpenChat(NamedTuple):
    session_id: str
    cwd: str = ""
    title: str = ""
    busy: bool | None = None


class NotSent(Exception):
    """It is certain that a wake-up did not reach its chat, so it can be tried again later."""


class Broken(NotSent):
    """The route will not work for this chat, so the next one is due."""


def of_client(client: str) -> dict[str, Route]:
    return waking.ROUTES if (waking := WAKING.of(client)) else {}


def needs_hold(chat: Chat) -> bool:
    """Whether nothing could wake the chat once its turn is over."""
    waking = WAKING.of(chat.client)
    return not waking or waking.needs_hold(chat)
