"""Checking what the hooks have said against the clients themselves. A crash, an Esc or an outage fires no hook."""

import logging
from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db.models import Q

from bridge.clients.capabilities import WAKING
from bridge.waking import routes
from bridge.waking.routes import REWAKE, Sighting
from rooms import clock
from rooms.core.database import in_database, write
from rooms.home import processes
from rooms.mail import interrupts
from rooms.members import chats
from rooms.models import Chat

logger = logging.getLogger(__name__)

# A client that took a wake-up starts its turn well within this, even on a loaded machine.
ANSWER_WITHIN = timedelta(seconds=10)
# A client shows that it is busy a moment after its hook has said so.
SETTLES_WITHIN = timedelta(seconds=2)
# A chat that has reported its end is unloaded within the first. One that goes on is open again within the second.
UNLOADS_WITHIN, REOPENS_WITHIN = timedelta(seconds=4), timedelta(seconds=12)


def worth_watching() -> list[Chat]:
    """Leaves out the chats that vanished long ago without anything by which to tell."""
    known = Q(pid_started__isnull=False) | ~Q(wake_route="") | Q(closing_at__isnull=False)
    recent = clock.now() - clock.SILENCE
    active = Q(hooked_at__gt=recent) | Q(started_at__gt=recent) | Q(agents__seen_at__gt=recent)
    return list(Chat.objects.filter(known | active, machine="", ended_at=None).distinct())


async def look_at(watched: Sequence[Chat]) -> dict[int, Sighting]:
    """Bring these chats up to date, in the database and in place. Returns what was seen of each."""
    # A client may be slow to answer, and what it says can be as old as the question.
    seen_at = clock.now()
    seen = {chat.pk: Sighting() for chat in watched if chat.machine}  # Only its hooks tell of such a chat.
    for client, waking in WAKING.all().items():
        if own := [chat for chat in watched if chat.client == client and not chat.machine]:
            seen |= zip((chat.pk for chat in own), await waking.look(own), strict=True)
    await in_database(_record_all, watched, seen, seen_at)
    return seen


def note_fault(chat: Chat, route: str, reason: str) -> None:
    with write():
        chat.refresh_from_db()
        if route not in chat.wake_faults:
            logger.warning("%s cannot be woken by %s: %s", chat, route, reason)
            chats.route_failed(chat, route, reason)


def _record_all(watched: Sequence[Chat], seen: dict[int, Sighting], seen_at: datetime) -> None:
    for chat in watched:
        if not chats.is_alive(chat):
            chats.end_the_dead(pk=chat.pk)
            chat.refresh_from_db()
        elif chat.closing_at:
            _settle_closing(chat, seen.get(chat.pk, Sighting()), seen_at)
        elif chat.pk in seen and _is_news(chat, seen[chat.pk]):
            _record(chat, seen[chat.pk], seen_at)


def _settle_closing(chat: Chat, sighting: Sighting, seen_at: datetime) -> None:
    with write():
        since = chat.closing_at
        chat.refresh_from_db()
        if not since or chat.closing_at != since:
            return
        if sighting.is_open and seen_at - since >= UNLOADS_WITHIN:
            chats.stayed_open(chat)
        elif abs(seen_at - since) >= REOPENS_WITHIN:
            chats.end(chat, Chat.Ending.CLOSED)


def _is_news(chat: Chat, sighting: Sighting) -> bool:
    has_moved = chat.wake_route != REWAKE and sighting.route not in (None, chat.wake_route)
    has_stopped = chat.busy and sighting.idle
    return bool(sighting.gone or sighting.fault or has_moved or has_stopped or sighting.pid not in (None, chat.pid))


def _record(chat: Chat, sighting: Sighting, seen_at: datetime) -> None:
    started = processes.started_at(sighting.pid) if sighting.pid else None
    with write():
        before = (chat.hooked_at, chat.woken_at)
        chat.refresh_from_db()
        # A hook or a wake-up that came while we looked is the later word.
        is_current = before == (chat.hooked_at, chat.woken_at)
        if chat.ended_at:
            return
        if sighting.gone and is_current:
            chats.end(chat, Chat.Ending.VANISHED)
            return
        if sighting.fault:
            note_fault(chat, *sighting.fault)
        if sighting.pid and sighting.pid != chat.pid:
            chats.found_in_process(chat, sighting.pid, started)
        if sighting.route is not None and chat.wake_route != REWAKE:
            chats.route_found(chat, sighting.route)
        if sighting.idle and chat.busy and is_current:
            _record_stop(chat, sighting, seen_at)


def _record_stop(chat: Chat, sighting: Sighting, seen_at: datetime) -> None:
    """The hooks say that it is busy, and the client that it is not."""
    began = max(filter(None, (chat.prompted_at, chat.woken_at, chat.started_at)))
    route = routes.of_client(chat.client).get(chat.woken_by)
    fault = route.if_no_turn if route else ""
    if sighting.interrupted_at and sighting.interrupted_at > began:
        interrupts.record(chat, sighting.interrupted_at)
    elif seen_at - began >= (ANSWER_WITHIN if fault else SETTLES_WITHIN):
        if fault:
            note_fault(chat, chat.woken_by, fault)
        chats.turn_ended(chat)
