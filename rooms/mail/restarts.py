"""Putting waits and mail in order after the server has stopped or died."""

from datetime import timedelta

from django.db.models import QuerySet

from rooms.core.database import write
from rooms.home.config import config
from rooms.mail.waiting import HOLD_TICKET
from rooms.models import Agent, Delivery

State = Delivery.State
# An answer leaves in milliseconds. If the server heard from its reader this much later, it did leave.
LEAVING = timedelta(seconds=2)


def forget_listeners() -> None:
    """No wait survives the server that held it. Those of another process on the same database go on."""
    own = {"wait_ticket__startswith": f"{config().port}:"} if config().database_url else {}
    Agent.objects.filter(**own).exclude(listening_until=None).update(listening_until=None)


def queue_again() -> None:
    """Mail that was on its way when the server died is shown again, because nobody can tell whether it arrived.

    Each agent's last read is still noted only if that server did not stop cleanly.
    """
    with write():
        for agent in _with_a_last_read().filter(left_at=None).select_related("chat"):
            unsure = agent.deliveries.filter(pk__in=agent.last_read, state__in=(State.SUBMITTED, State.UNKNOWN))
            if signs := list(filter(None, (agent.seen_at, agent.chat.hooked_at if agent.chat else None))):
                unsure = unsure.filter(changed_at__gt=max(signs) - LEAVING)
            unsure.update(state=State.UNCONFIRMED, woke=False, noticed=False)
        forget_last_reads()


def forget_last_reads() -> None:
    """At a clean stop, when every answer has gone out."""
    _with_a_last_read().update(last_read=None)


def _with_a_last_read() -> QuerySet[Agent]:
    """On a shared database, without those that another process served. A hold does not say which one did."""
    noted = Agent.objects.filter(last_read__isnull=False)
    own = rf"^({config().port}:|{HOLD_TICKET}$|$)"
    return noted.filter(wait_ticket__regex=own) if config().database_url else noted
