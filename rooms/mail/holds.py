"""Keeping a chat from ending its turn while it is expected to answer."""

import asyncio
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from rooms import clock
from rooms.core import changes
from rooms.core.database import in_database, store, write
from rooms.mail import inboxes, notices, turns, waiting, wakeups
from rooms.mail.inboxes import Mail
from rooms.members import agents, pauses
from rooms.models import Agent, Chat, Exchange

# Kept free for the lines around the messages.
NOTES_BYTES = 1_000
# As a budget: the chat is told of its mail, which stays unread.
NOTICE_ONLY = 0


def expecting_mail(chat: Chat) -> list[Agent]:
    """The chat's agents that are paused, have a part in an open exchange, or have not yet seen one finish."""
    members = agents.members_of(chat)
    return pauses.among(members) or [agent for agent in members if agent.is_active and _is_mid_exchange(agent)]


def take_news(chat: Chat, budget: int) -> Mail | None:
    """The next mail that is worth waking the chat for. What is too long for the budget stays queued."""
    with write():
        if pauses.of_chat(chat):
            return None
        if chat.notices.filter(wakes=True).exists():
            return Mail(notes=notices.take(chat))
        if budget == NOTICE_ONLY:
            return Mail(notes=told) if (told := wakeups.announce_at_stop(chat)) else None
        for agent in agents.members_of(chat):
            due = inboxes.unread(agent)
            if news := [delivery.pk for delivery in due if delivery.wakes and not delivery.woke]:
                mail = inboxes.deliver(agent, due, budget=budget - NOTES_BYTES, await_receipt=False)
                store(agent, last_read=mail.unsure)
                # A message that does not fit is announced once, or the chat could never stop.
                agent.deliveries.filter(pk__in=news).update(woke=True, noticed=True)
                mail.notes.append(f'You are me="{agent.name}" in room="{agent.room.label}".')
                return mail
    return None


async def hold(chat: Chat, seconds: float, budget: int, is_due: Callable[[], bool], *more_topics: str) -> Mail | None:
    """Park until there is news, the hold is no longer due, the chat is told to go on, or the time is up.

    Whatever the chat is held for, it hears its mail, and nothing gets through while it is paused.
    """
    deadline = changes.deadline_in(seconds)
    held = await in_database(agents.members_of, chat)
    rooms = (changes.of_room(agent.room_id) for agent in held)
    topics = (changes.of_chat(chat.pk), changes.PAUSES, _release_topic(chat), *rooms, *more_topics)
    with changes.watching(*topics) as changed, changes.watching(_release_topic(chat), exact=True) as released:
        try:
            await in_database(_mark_listening, held, clock.now() + timedelta(seconds=seconds))
            while not released.is_set():
                goes_on = await in_database(is_due)  # Asked first, since what ends a hold may also be its last mail.
                if mail := await waiting.take_unless_cancelled(partial(take_news, chat, budget)):
                    return mail
                if not (goes_on and await changes.park(changed, deadline)):
                    break
        finally:
            await asyncio.shield(in_database(_mark_listening, held, None))
    return None


def release(chat: Chat) -> None:
    """Let the chat's turn end now, so that something else can reach it."""
    changes.announce(_release_topic(chat))


def _release_topic(chat: Chat) -> str:
    return f"hold:{chat.pk}"


def _is_mid_exchange(agent: Agent) -> bool:
    finished = agent.room.exchanges.filter(ending=Exchange.Ending.DONE, closed_at__gte=agent.joined_at)
    exchange = turns.current(agent.room)
    if exchange:
        return agent.pk not in exchange.parts_ended
    return agent.has_called_lately(clock.now()) and not finished.exists()


def _mark_listening(held: list[Agent], until: datetime | None) -> None:
    with write():
        # An abandoned wait of the same agent must not swallow what the hold is there to hand over.
        mine = Agent.objects.filter(pk__in=[agent.pk for agent in held], left_at=None)
        if until:
            mine.update(listening_until=until, wait_ticket=waiting.HOLD_TICKET)
        else:
            mine.filter(wait_ticket=waiting.HOLD_TICKET).update(listening_until=None)
        changes.announce(*(topic for agent in held for topic in (changes.of_room(agent.room_id), *agent.topics)))
