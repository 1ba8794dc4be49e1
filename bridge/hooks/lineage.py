"""A conversation that turns up under a new id: the same chat, if it left its old one, and otherwise a copy."""

import asyncio
from datetime import timedelta

from django.db.models import Q

from bridge.clients.capabilities import LINEAGE
from bridge.clients.contract import Kind, Source
from bridge.hooks.payloads import Hook
from claims import returning
from rooms import clock
from rooms.core.database import in_database
from rooms.mail import lines
from rooms.members import chats
from rooms.models import Agent, Chat
from rooms.work import moving, reminders

# A client that swaps the chat in its window for a copy starts the copy at once.
SWAPPED_WITHIN = timedelta(seconds=30)


async def follow(hook: Hook) -> None:
    """Before the hook is recorded, so that a chat which only changes its id never ends."""
    event = hook.event
    if event.handler or event.is_subagent or event.kind not in (Kind.CHAT_STARTED, Kind.PROMPT, Kind.CHAT_ENDED):
        return
    lineage = None if hook.machine else LINEAGE.of(hook.client.name)
    if event.kind is Kind.CHAT_ENDED:
        if lineage and (successor := await asyncio.to_thread(lineage.successor_of, event.session_id)):
            await in_database(_move, hook, event.session_id, successor)
        return
    source = await asyncio.to_thread(lineage.source_of, event, hook.environment) if lineage else None
    if source and source.has_moved:
        await in_database(_move, hook, source.session_id, event.session_id)
    elif event.is_copy:
        await in_database(_begin_copy, hook, source)


def _move(hook: Hook, old_id: str, new_id: str) -> None:
    if chat := chats.find(hook.client.name, old_id, hook.machine):
        moving.move(chat, new_id)


def _begin_copy(hook: Hook, source: Source | None) -> None:
    identity = hook.client.name, hook.event.session_id, hook.machine
    if not moving.is_unused(*identity):
        return
    if not source and (swapped := _last_in_its_process(hook)):
        moving.move(swapped, hook.event.session_id)
    elif originals := _names_it_may_remember(hook, source):
        with chats.hearing_from(*identity) as chat:
            reminders.tell_loss(chat, _not_the_original(originals, is_certain=source is not None))


def _last_in_its_process(hook: Hook) -> Chat | None:
    if hook.client.shares_its_process:
        return None
    lately = Q(ended_at=None) | Q(ended_at__gt=clock.now() - SWAPPED_WITHIN, ending=Chat.Ending.CLOSED)
    there = Chat.objects.filter(lately, client=hook.client.name, pid=hook.pid).exclude(session_id=hook.event.session_id)
    return there.order_by("-pk").first() if hook.pid else None


def _names_it_may_remember(hook: Hook, source: Source | None) -> list[Agent]:
    """Its original's. If that is not known, those of its client's chats in its folder."""
    lately = Q(left_at=None) | Q(left_at__gt=clock.now() - clock.SILENCE)
    which = Q(chat__session_id=source.session_id) if source else lately & Q(chat__cwd=hook.event.workspace)
    found = Agent.objects.filter(which, chat__client=hook.client.name, chat__machine=hook.machine, subagent_id="")
    return list(found.select_related("room", "chat").order_by("-seen_at"))


def _not_the_original(originals: list[Agent], *, is_certain: bool) -> str:
    def described(agent: Agent) -> str:
        held = returning.held_by(agent)[:150]
        return (
            f"{agent.address} ({f'which has claimed {held}' if held else 'still here' if agent.is_member else 'gone'})"
        )

    return (
        "this chat began as a copy of another, and has none of that one's name, mail or claims. "
        f"{'That' if is_certain else 'If that one had joined, it'} was {lines.listed(map(described, originals), 3)}. "
        "To take part, leave `me` out and you get a name of your own. Claim files before you edit them."
    )
