"""Waking OpenCode. Its terminal opens no port, so only the plugin can start a turn, when its waiter ends."""

from collections.abc import Sequence

from bridge.clients.opencode.client import CLIENT, STAYS_OPEN
from bridge.clients.shared import hooked_chats
from bridge.waking.routes import REWAKE, Broken, OpenChat, Route, Sighting
from rooms.mail.wakeups import Wakeup
from rooms.models import Chat

ROUTES = {REWAKE: Route("by the plugin")}


def takes_a_waiter(chat: Chat) -> bool:
    return bool(chat.environment.get(STAYS_OPEN))


def route_without_waiter(chat: Chat) -> str:
    return ""


def needs_hold(chat: Chat) -> bool:
    return not takes_a_waiter(chat)


async def discover() -> list[OpenChat]:
    return await hooked_chats.discover(CLIENT.name)


async def look(chats: Sequence[Chat]) -> list[Sighting]:
    """The plugin reports every end of a turn, Esc included, so a chat that was last heard to be busy still is."""
    return [Sighting(idle=not chat.busy) for chat in chats]


async def wake(chat: Chat, wakeup: Wakeup) -> bool:
    raise Broken("nothing but the plugin can start a turn in OpenCode.")
