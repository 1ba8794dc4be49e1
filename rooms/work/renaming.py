"""Changing an agent's name. Its mail, claims, report, asks and tasks stay with it."""

from rooms.core import changes
from rooms.core.database import store
from rooms.mail import kept, notices
from rooms.members import chats, names, pauses
from rooms.members.callers import Caller
from rooms.models import Agent
from rooms.work import joining, reports
from rooms.work.tasks import handover


def rename(caller: Caller, me: str, room: str, wanted: str) -> str:
    """Take the wanted name or, if another member has it, the same with a number."""
    if known_room := joining.address_for(caller, me, room).known:
        chats.end_the_dead(agents__room=known_room)
    with reports.entering_own(caller, me, room) as agent:
        name, before = names.agent_name(wanted), agent.name
        others = {other.key: other for other in agent.room.agents.exclude(pk=agent.pk)}
        taken = {key for key, other in others.items() if other.is_member or pauses.covering(other)}
        if names.key_of(name) in taken:
            name = names.numbered(name, taken)
        names.refuse_if_lookalike(name, (others[key].name for key in taken))
        if predecessor := others.get(names.key_of(name)):
            if predecessor.joined_at:
                joining.take_over(predecessor, caller)
            _inherit(agent, predecessor)
        store(agent, name=name, key=names.key_of(name))
        if name != before:
            notices.record(agent.room, f"{before} is now {name}.")
    return name


def _inherit(agent: Agent, predecessor: Agent) -> None:
    """As on joining under that name: mail that awaited it comes along, and what was its last holder's does not."""
    mail = predecessor.deliveries.exclude(message__in=agent.deliveries.values("message")).exclude(message__sender=agent)
    mail.exclude(predecessor.earlier_chats_mail).update(agent=agent)
    predecessor.sent.update(sender=agent, key=None)
    kept.pass_on(predecessor, agent)
    handover.inherit(agent, predecessor)
    predecessor.delete()
    changes.announce(changes.WAKE, *agent.topics)
