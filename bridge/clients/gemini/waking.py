"""Waking Gemini CLI, which only its waiter can do. `steps.py` starts that."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta

from bridge.clients.gemini import troubles
from bridge.clients.gemini.client import CLIENT
from bridge.clients.shared import hooked_chats, waiters
from bridge.waking.routes import REWAKE, Broken, OpenChat, Route, Sighting
from rooms import clock
from rooms.mail.wakeups import Wakeup
from rooms.models import Chat

ROUTES = {REWAKE: Route("by a background command")}
# As a chat's ticket, lower than any waiter's: Gemini has been asked to start one.
ASKED_FOR = 1
# It takes a fraction of a second on an idle machine.
STARTS_WITHIN = timedelta(seconds=30)
NOT_STARTED = "Gemini CLI did not start the waiter. A policy may deny its command."


def takes_a_waiter(chat: Chat) -> bool:
    return bool(chat.pid) and REWAKE not in chat.wake_faults


def route_without_waiter(chat: Chat) -> str:
    return ""


def needs_hold(chat: Chat) -> bool:
    return chat.wake_route != REWAKE and not (chat.waiter and takes_a_waiter(chat))


async def discover() -> list[OpenChat]:
    return await hooked_chats.discover(CLIENT.name)


async def look(chats: Sequence[Chat]) -> list[Sighting]:
    return await asyncio.to_thread(lambda: list(map(_sighting, chats)))


async def wake(chat: Chat, wakeup: Wakeup) -> bool:
    raise Broken("nothing but its waiter can start a turn in Gemini CLI.")


def _sighting(chat: Chat) -> Sighting:
    if chat.waiter == ASKED_FOR and chat.hooked_at and chat.hooked_at < clock.now() - STARTS_WITHIN:
        return Sighting(fault=(REWAKE, NOT_STARTED) if takes_a_waiter(chat) else None)
    return waiters.sighting(chat, troubles.record_in(chat.transcript))
