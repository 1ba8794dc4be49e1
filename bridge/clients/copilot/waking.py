"""Waking Copilot CLI. Only our extension can start a turn, which it does when its waiter ends."""

import asyncio
from collections.abc import Sequence

from bridge.clients.copilot import troubles
from bridge.clients.copilot.client import CLIENT, TERMINAL_VARIABLE
from bridge.clients.shared import hooked_chats, processes, waiters
from bridge.waking.routes import REWAKE, Broken, OpenChat, Route, Sighting
from rooms.mail.wakeups import Wakeup
from rooms.models import Chat

ROUTES = {REWAKE: Route("by the extension")}
HEADLESS_FLAGS = ("-p", "--prompt", "--acp", "--server")


def takes_a_waiter(chat: Chat) -> bool:
    if chat.pid:
        return processes.is_interactive(chat.pid, HEADLESS_FLAGS)
    return TERMINAL_VARIABLE in chat.environment


def route_without_waiter(chat: Chat) -> str:
    return ""


def needs_hold(chat: Chat) -> bool:
    """Never in a terminal, even without the extension: Esc does not end a hold, so the person would be locked out."""
    return not takes_a_waiter(chat)


async def discover() -> list[OpenChat]:
    return await hooked_chats.discover(CLIENT.name)


async def look(chats: Sequence[Chat]) -> list[Sighting]:
    return await asyncio.to_thread(lambda: [waiters.sighting(chat, troubles.record_of(chat)) for chat in chats])


async def wake(chat: Chat, wakeup: Wakeup) -> bool:
    raise Broken("nothing but the extension can start a turn in Copilot CLI.")
