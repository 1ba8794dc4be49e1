"""The background hook that waits for an idle chat, and wakes it by ending. Each chat keeps only its newest."""

import asyncio
import time

from bridge.clients.capabilities import WAKING, WakingByWaiter
from bridge.waking.routes import REWAKE
from rooms.core import changes
from rooms.core.database import in_database, write
from rooms.mail import wakeups
from rooms.mail.wakeups import Wakeup
from rooms.members import chats
from rooms.models import Chat

# A parked hook tries the server at least once a second.
RECONNECT_S = 3


def can_have_one(chat: Chat) -> bool:
    waking = WAKING.of(chat.client)
    return isinstance(waking, WakingByWaiter) and waking.takes_a_waiter(chat)


def new_ticket() -> int:
    """Tickets rise, so that of the waiters that reconnect after a restart, the newest stays."""
    return time.time_ns() // 1000


async def wait(chat: Chat, ticket: int, seconds: float) -> str:
    """The notice with which to wake the chat. Empty if the chat is over, a newer waiter came, or the time is up."""
    deadline = changes.deadline_in(seconds)
    with changes.watching(changes.of_chat(chat.pk), changes.PAUSES) as changed:
        try:
            while (found := await _look(chat, ticket)) is True and await changes.park(changed, deadline):
                pass
        finally:
            await asyncio.shield(in_database(_leave, chat, ticket))
    if not isinstance(found, Wakeup):
        return ""
    await in_database(wakeups.confirm, found)
    return found.text


async def drop_lost_waiters() -> None:
    """After a start of the server: let the waiters reconnect, then send the other chats by their next route."""
    await in_database(chats.forget_waiters)
    await asyncio.sleep(RECONNECT_S)
    await in_database(_drop_unconnected)


async def _look(chat: Chat, ticket: int) -> Wakeup | bool:
    looking = in_database(_take_or_stay, chat, ticket)
    try:
        return await asyncio.shield(looking)
    except asyncio.CancelledError:
        if isinstance(found := await looking, Wakeup):
            await in_database(wakeups.put_back, chat, found)
        raise


def _take_or_stay(chat: Chat, ticket: int) -> Wakeup | bool:
    chats.end_the_dead(pk=chat.pk)
    with write():
        # A killed client leaves its waiter behind, which must not speak for the chat once it is resumed.
        if not Chat.objects.filter(pk=chat.pk, pid=chat.pid, waiter__lte=ticket).exists():
            return False
        chat.refresh_from_db()
        if chat.ended_at:
            return False
        if chat.waiter != ticket:
            chats.waiter_came(chat, ticket, REWAKE)
        if chat.busy or not (wakeup := wakeups.take(chat, REWAKE)):
            return True
        _leave(chat, ticket)
        return wakeup


def _leave(chat: Chat, ticket: int) -> None:
    with write():
        if own := Chat.objects.filter(pk=chat.pk, waiter=ticket, ended_at=None).first():
            waking = WAKING.of(own.client)
            chats.waiter_left(own, waking.route_without_waiter(own) if isinstance(waking, WakingByWaiter) else "")


def _drop_unconnected() -> None:
    for chat in Chat.objects.filter(wake_route=REWAKE, waiter=0):
        _leave(chat, 0)
