"""The quick look at each open chat, for what fires no hook: a kill, an answered prompt, Esc, a limit's reset.

It runs all day, so it reads the database only after a signal, and writes only when it has news.
"""

import asyncio
import logging
from collections.abc import Collection
from datetime import datetime, timedelta

from bridge.clients.capabilities import TROUBLES
from bridge.troubles.conditions import Condition, Record
from bridge.waking import survey
from rooms import clock
from rooms.core import changes
from rooms.core.database import in_database, write
from rooms.home.trouble import TroubleKind
from rooms.mail import holds, interrupts, waiting
from rooms.members import chats
from rooms.models import Agent, Chat

logger = logging.getLogger(__name__)

# Between looks while some chat works, and otherwise. With the time to settle, a stop shows within five seconds.
WORKING_S, IDLE_S = 1, 2
# A client that hangs must not hide the others' stops.
PATIENCE_S = 3
# The hook of a failed turn comes just after its client has turned idle. If none has come by now, it was Esc.
HOOK_FOLLOWS = timedelta(seconds=1)
FAILURES = (TroubleKind.LIMIT, TroubleKind.ERROR)


class Watch:
    def __init__(self) -> None:
        self._chats: list[Chat] = []
        # Those that are in a call of ours, where they can neither be asked nor fail.
        self._parked: set[int] = set()
        self._is_stale = True
        # The clients whose last look failed.
        self._failing: set[str] = set()

    async def run(self) -> None:
        with changes.following(self._note_change), changes.watching(chats.REACHED) as reached:
            while True:
                if self._is_stale:
                    self._is_stale = False
                    await in_database(self._load)
                if await self._look():  # The rows were older than the last hook, perhaps, and now they are not.
                    await self._look()
                is_working = any(chat.busy and chat.pk not in self._parked for chat in self._chats)
                await changes.park(reached, changes.deadline_in(WORKING_S if is_working else IDLE_S))

    def _note_change(self, topics: Collection[str]) -> None:
        self._is_stale = True

    def _load(self) -> None:
        limited = Chat.objects.filter(trouble=TroubleKind.LIMIT, trouble_until__isnull=False)
        self._chats = list({*survey.worth_watching(), *limited})
        listening = Agent.objects.filter(chat__in=self._chats, listening_until__gt=clock.now())
        self._parked = set(listening.values_list("chat_id", flat=True))

    async def _look(self) -> bool:
        """Whether a client had news."""
        local = [chat for chat in self._chats if not chat.machine]
        if dead := [chat.pk for chat in local if not chats.is_alive(chat)]:
            await in_database(chats.end_the_dead, pk__in=dead)
        for chat in filter(_has_reset, self._chats):
            await in_database(_end_limit, chat)
        living = [chat for chat in local if chat.pk not in dead]
        return any(await asyncio.gather(*(self._ask(client, living) for client in {chat.client for chat in living})))

    async def _ask(self, client: str, living: list[Chat]) -> bool:
        if not (troubles := TROUBLES.of(client)):
            return False
        own, seen_at = [chat for chat in living if chat.client == client], clock.now()
        try:
            async with asyncio.timeout(PATIENCE_S):
                conditions = await troubles.look(own, self._parked)
        except Exception:  # It must not hide the other clients' stops, nor fill the log with one fault.
            if client not in self._failing:
                logger.exception("The chats of %s cannot be looked at", client)
            self._failing.add(client)
            return False
        self._failing.discard(client)
        news = [(chat, found) for chat, found in zip(own, conditions, strict=True) if _is_news(chat, found, seen_at)]
        for chat, condition in news:
            await in_database(_record, chat, condition, seen_at)
        return bool(news)


async def run() -> None:
    await Watch().run()


def _has_reset(chat: Chat) -> bool:
    return chat.trouble_until is not None and chat.trouble_until <= clock.now()


def _end_limit(chat: Chat) -> None:
    with write():
        chat.refresh_from_db()
        if _has_reset(chat):
            chats.trouble_over(chat)


def _is_news(chat: Chat, condition: Condition, seen_at: datetime) -> bool:
    if condition.window != chat.window_variables:
        return True
    record = condition.record
    of_turns = _has_failed(chat, record) or _knows_reset(chat, record) or _has_new_usage(chat, record)
    of_troubles = _has_begun(chat, condition) or _is_over(chat, condition, seen_at)
    return of_turns or of_troubles or _was_interrupted(chat, condition)


def _record(chat: Chat, condition: Condition, seen_at: datetime) -> None:
    record = condition.record
    with write():
        last_hook = chat.hooked_at
        chat.refresh_from_db()
        if chat.ended_at:
            return
        chats.found_in_window(chat, condition.window)
        if record.usage:
            chats.used(chat, record.usage)
        # A hook that came during the look is the later word, unless the chat works on without its window.
        is_current = chat.hooked_at == last_hook
        if condition.trouble and _has_begun(chat, condition):
            if is_current or condition.trouble.kind == TroubleKind.DIED:
                chats.in_trouble(chat, condition.trouble)
        elif record.failure and _has_failed(chat, record):
            chats.trouble_over(chat)
            chats.in_trouble(chat, record.failure)
            chats.turn_ended(chat)
        elif record.failure and _knows_reset(chat, record):
            chats.in_trouble(chat, record.failure)
        elif is_current and condition.idle_since and _was_interrupted(chat, condition):
            if condition.leaves_calls_parked:
                waiting.end_waits(chat)
                holds.release(chat)
            interrupts.record(chat, condition.idle_since)
        elif is_current and _is_over(chat, condition, seen_at):
            chats.trouble_over(chat)


def _has_begun(chat: Chat, condition: Condition) -> bool:
    return condition.trouble is not None and chat.trouble not in (condition.trouble.kind, TroubleKind.DIED)


def _has_failed(chat: Chat, record: Record) -> bool:
    """In a turn that no hook has reported the end of."""
    known = filter(None, (chat.started_at, chat.prompted_at, chat.woken_at, chat.trouble_since))
    return bool(record.failure and record.at and record.at > max(known) and chat.trouble != TroubleKind.DIED)


def _knows_reset(chat: Chat, record: Record) -> bool:
    """A transcript is written with a lag, so the hook may have gone without the exact time."""
    until = record.failure.until if record.failure else None
    return bool(chat.trouble == TroubleKind.LIMIT and until and clock.now() < until != chat.trouble_until)


def _is_over(chat: Chat, condition: Condition, seen_at: datetime) -> bool:
    if not (chat.trouble and chat.trouble_since):
        return False
    if chat.trouble in FAILURES:
        record = condition.record
        return bool(not record.failure and record.at and record.at > chat.trouble_since)
    if chat.busy and condition.idle_since and condition.idle_since > chat.trouble_since:
        return False  # It was Esc, which is recorded as such in a moment.
    return chat.trouble in condition.free_of and chat.trouble_since < seen_at - survey.SETTLES_WITHIN


def _was_interrupted(chat: Chat, condition: Condition) -> bool:
    began = max(filter(None, (chat.started_at, chat.prompted_at, chat.woken_at)))
    return bool(chat.busy and condition.idle_since and began < condition.idle_since < clock.now() - HOOK_FOLLOWS)


def _has_new_usage(chat: Chat, record: Record) -> bool:
    figures = record.usage._asdict() if record.usage else {}
    return any(value not in (None, chat.usage.get(name)) for name, value in figures.items())
