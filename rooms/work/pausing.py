"""Pausing and resuming. No tool and no route of the agents' token leads here."""

from rooms import clock
from rooms.core import changes, lifecycle
from rooms.core.database import write
from rooms.home.refused import Refused
from rooms.mail import messages, notices
from rooms.mail.drafts import Draft
from rooms.members import chats, pauses
from rooms.models import Agent, Pause, Room

# It is repeated in every refusal.
REASON_LENGTH = 500
RESUMED = "the human has resumed you. Call `wait` with timeout=0 for your mail, then go on with your work."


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


def resume(pause: Pause, person: str = "", text: str = "") -> list[Agent]:
    """Lift one pause, and wake those whom no other still stops. Returns them."""
    chats.end_the_dead()
    with write():
        stopped = stopped_by(pause)
        if not Pause.objects.filter(pk=pause.pk).delete()[0]:
            return []
        _announce(pause, stopped, f"The human resumed {pause}.")
        still = pauses.among(stopped)
        freed = [agent for agent in stopped if agent not in still]
        for room in _rooms_of(pause, stopped) if text.strip() else ():
            draft = Draft(text, to=pause.agent.name if pause.agent else "")
            messages.add_from_human(person, room, draft, wakes=lambda agent: agent in stopped)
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
    return [agent for agent in members.filter(seen_at__gt=pause.created_at - clock.SILENCE) if pause.covers(agent)]


def _rooms_of(pause: Pause, agents: list[Agent]) -> set[Room]:
    named = pause.agent.room if pause.agent else pause.room
    return {named} if named else {agent.room for agent in agents}


def _announce(pause: Pause, agents: list[Agent], text: str) -> None:
    for room in _rooms_of(pause, agents):
        notices.record(room, text)
    changes.announce(changes.PAUSES, changes.WAKE, *(topic for agent in agents for topic in agent.topics))
