"""Mail that nobody is listening for, which only a person can get moving."""

from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Case, Count, Max, Min, Q, QuerySet, When
from django.db.models.lookups import Exact

from rooms import clock
from rooms.core import changes
from rooms.core.database import write
from rooms.members import pauses, presence, troubles
from rooms.models import Agent, Delivery

# An agent without hooks cannot be seen working. This is how long it may take between two calls.
BETWEEN_CALLS = timedelta(minutes=2)


class Unheard(NamedTuple):
    agent: Agent
    total: int
    since: datetime
    first_id: int
    last_id: int
    # When the last of it expires, if all of it does.
    expires_at: datetime | None


def find() -> list[Unheard]:
    expiry = Case(When(Exact(Count("message__expires_at"), Count("pk")), then=Max("message__expires_at")))
    facts = Count("pk"), Min("message__created_at"), Min("message_id"), Max("message_id")
    found = {row[0]: row[1:] for row in _urgent().values_list("agent_id").annotate(*facts).annotate(expiry=expiry)}
    agents = Agent.objects.filter(pk__in=found, room__archived_at=None).select_related("room", "chat")
    unreachable = [agent for agent in agents if _is_unreachable(agent)]
    paused = pauses.among(unreachable)
    return [Unheard(agent, *found[agent.pk]) for agent in unreachable if agent not in paused]


def dismiss(agent: Agent, up_to: int) -> None:
    """The mail stays queued, but it no longer needs the human and will not wake the agent."""
    with write():
        _urgent().filter(agent=agent, message__lte=up_to).update(wakes=False)
        changes.announce(changes.of_room(agent.room_id))


def _urgent() -> QuerySet[Delivery]:
    """Not a DONE or the news of a stop, which ask for nothing, nor a broadcast to someone who has since left."""
    queued = Delivery.objects.filter(state=Delivery.State.QUEUED, wakes=True, message__is_done=False)
    queued = queued.filter(message__trouble_notice=None)
    meant_for_it = Q(agent__left_at=None) | ~Q(message__recipient_name="")
    return queued.filter(meant_for_it, Q(message__expires_at=None) | Q(message__expires_at__gt=clock.now()))


def _is_unreachable(agent: Agent) -> bool:
    if troubles.chat_of(agent):  # That is the cause, and a need of its own.
        return False
    state = presence.of(agent)
    if state == presence.Presence.AWAY and agent.seen_at and not agent.is_hooked:
        return agent.seen_at < clock.now() - BETWEEN_CALLS
    return state not in presence.REACHABLE
