"""Taking each chat that has news down its routes, until one has woken it."""

import asyncio
import logging

from bridge.clients.capabilities import WAKING
from bridge.waking import survey, waiter
from bridge.waking.routes import REWAKE, Broken, NotSent
from rooms import clock
from rooms.core import changes
from rooms.core.database import in_database
from rooms.home.refused import Refused
from rooms.mail import wakeups
from rooms.members import chats
from rooms.models import Chat

logger = logging.getLogger(__name__)

# How long a hook that has already been started may take to reach the server.
HOOK_ARRIVES_S = 2


async def run() -> None:
    """One attempt at a time for each chat, so that a slow client holds up no other."""
    attempts: dict[int, asyncio.Task[None]] = {}
    signalled: set[int] = set()

    async def attend(chat_id: int) -> None:
        try:
            while chat_id in signalled:
                signalled.remove(chat_id)
                await _attempt(chat_id)
        except Exception:
            logger.exception("Error in waking chat %s", chat_id)
        finally:
            del attempts[chat_id]

    with changes.watching(changes.WAKE, changes.PAUSES) as changed:
        while True:
            signalled |= await in_database(wakeups.chats_due)
            for chat_id in signalled - attempts.keys():
                attempts[chat_id] = asyncio.create_task(attend(chat_id))
            await changes.park(changed, None)


async def _attempt(chat_id: int) -> None:
    chat = await in_database(Chat.objects.filter(pk=chat_id, client__in=WAKING.all(), ended_at=None).first)
    if not chat or (chat.wake_route == REWAKE and not chat.busy):
        return  # Its waiter has had the same signal.
    sighting = (await survey.look_at([chat]))[chat.pk]
    if chat.wake_route == REWAKE:
        if chat.busy and sighting.idle is None:
            await asyncio.sleep(HOOK_ARRIVES_S)
            await in_database(_assume_idle_unless_a_hook_fired, chat)
    elif chat.wake_route and not chat.busy and not await _waiter_arrives(chat):
        await _write_to(chat)


async def _write_to(chat: Chat) -> None:
    route = chat.wake_route
    wakeup = await in_database(wakeups.take, chat, route)
    if not wakeup:
        return
    try:
        if await WAKING.require(chat.client).wake(chat, wakeup):
            await in_database(wakeups.confirm, wakeup)
    except NotSent as failure:
        await in_database(wakeups.put_back, chat, wakeup)
        if isinstance(failure, Broken):
            await _fall_back(chat, route, str(failure))
    except Refused as unknown:  # It may have arrived, so it is not sent again.
        await _fall_back(chat, route, unknown.reason)


async def _fall_back(chat: Chat, route: str, reason: str) -> None:
    """The look finds the next route, and that change signals the next attempt."""
    await in_database(survey.note_fault, chat, route, reason)
    await survey.look_at([chat])


async def _waiter_arrives(chat: Chat) -> bool:
    """The hook that has just ended a turn may have a waiter right behind it."""
    if not (chat.hooked_at and waiter.can_have_one(chat)):
        return False
    left = HOOK_ARRIVES_S - (clock.now() - chat.hooked_at).total_seconds()
    parked = Chat.objects.filter(pk=chat.pk, wake_route=REWAKE).first
    return left > 0 and await changes.until(parked, changes.of_chat(chat.pk), timeout=left) is not None


def _assume_idle_unless_a_hook_fired(chat: Chat) -> None:
    """Nothing says whether it was stopped with Esc. If it is busy after all, a wake-up is only a notice to it."""
    silent = Chat.objects.filter(pk=chat.pk, hooked_at=chat.hooked_at).first()
    if silent and wakeups.has_untold_news(silent):
        chats.turn_ended(silent)
