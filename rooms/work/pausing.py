"""Pausing and resuming. No tool and no route of the agents' token leads here."""

import textwrap

from rooms.core import changes, lifecycle
from rooms.core.database import write
from rooms.home.refused import Refused
from rooms.mail import messages, notices
from rooms.mail.drafts import Draft
from rooms.members import chats, pauses
from rooms.models import Agent, Chat, Delivery, Pause, Room

# It is repeated in every refusal.
REASON_LENGTH = 500
RESUMED = "the human has resumed you. Call `wait` with timeout=0 for your mail, then go on with your work."
# For a chat that has joined no room, and so has no mail.
RESUMED_ALONE = "the human has resumed you. Go on with your work."
# Leaves room in a notice for the words around it.
PIECE_LENGTH = notices.NOTICE_LENGTH - 100


def pause(target: Agent | Room | None, reason: str = "") -> Pause:
    """Stop an agent, a room, or with None, everything."""
    reason = " ".join(reason.replace("\0", " ").split())
    if len(reason) > REASON_LENGTH:
        raise Refused(f"a reason may have {REASON_LENGTH} characters, and this one has {len(reason)}. Shorten it.")
    agent, room = (target, None) if isinstance(target, Agent) else (None, target)
    with write():
        made, is_new = Pause.objects.update_or_create(
            agent=agent, room=room, defaults={"reason": reason} if reason else {}
        )
        if is_new:
            stopped = stopped_by(made)
            notices.withdraw(stopped, RESUMED)
            _announce(made, stopped, f"The human paused {made}{f': {reason}' if reason else '.'}")
    return made


def note_stopped(chat: Chat) -> None:
    """A pause has refused this chat something, so its Resume must wake the chat, joined or not."""
    if pause := pauses.of_chat(chat):
        with write():
            if Pause.objects.filter(pk=pause.pk).exists():
                pause.chats.add(chat)


def resume(pause: Pause, person: str = "", text: str = "") -> list[Agent]:
    """Lift one pause, and wake those whom no other still stops. Returns them."""
    chats.end_the_dead(pk__in=[agent.chat_id for agent in stopped_by(pause)])
    with write():
        stopped, ended, halted = stopped_by(pause), ended_under(pause), list(pause.chats.filter(ended_at=None))
        if not Pause.objects.filter(pk=pause.pk).delete()[0]:
            return []
        _announce(pause, stopped, f"The human resumed {pause}.")
        still = pauses.among(stopped)
        freed = [agent for agent in stopped if agent not in still]
        if text.strip():
            _say(pause, person, Draft(text, to=pause.agent.name if pause.agent else ""), stopped, ended)
        for chat in halted:
            note_stopped(chat)  # By another pause, if one still covers it.
            if not chat.agents.filter(left_at=None).exists():
                _resume_alone(chat, text)
        for agent in freed:
            lifecycle.resumed.send(sender=None, agent=agent)
            if agent.chat and agent.chat.hooked_at:
                notices.tell(agent.chat, RESUMED, wakes=True)
    return freed


def stopped_by(pause: Pause) -> list[Agent]:
    """Not those who had already fallen silent, whom a resume should leave in peace."""
    members = Agent.objects.select_related("room", "chat").filter(left_at=None).exclude(joined_at=None)
    if pause.agent_id:
        return list(members.filter(pk=pause.agent_id))
    return [agent for agent in members if pause.covers(agent) and agent.was_active(pause.created_at)]


def ended_under(pause: Pause) -> list[Agent]:
    """Those whose chat has ended since they were paused."""
    ended = Agent.objects.select_related("room").filter(left_at__gte=pause.created_at).exclude(ending="")
    return [agent for agent in ended if pause.covers(agent)]


def _say(pause: Pause, person: str, draft: Draft, stopped: list[Agent], ended: list[Agent]) -> None:
    """Once in each room. For a name whose chat has ended, it waits for the next."""
    for room in _rooms_of(pause, [*stopped, *ended]):
        posted = messages.add_from_human(person, room, draft, wakes=lambda agent: draft.to != "" or agent in stopped)
        for agent in ended:
            if agent.room == room:
                Delivery.objects.get_or_create(message=posted.message, agent=agent)


def _resume_alone(chat: Chat, text: str) -> None:
    notices.tell(chat, RESUMED_ALONE, wakes=True)
    for piece in textwrap.wrap(text, PIECE_LENGTH):
        notices.tell(chat, f"the human says: {piece}", wakes=True)


def _rooms_of(pause: Pause, agents: list[Agent]) -> set[Room]:
    named = pause.agent.room if pause.agent else pause.room
    return {named} if named else {agent.room for agent in agents}


def _announce(pause: Pause, agents: list[Agent], text: str) -> None:
    for room in _rooms_of(pause, agents):
        notices.record(room, text)
    changes.announce(changes.PAUSES, changes.WAKE, *(topic for agent in agents for topic in agent.topics))
