"""Who is waiting on whom. Agents seldom say, so it is judged by who has written to whom, and who is parked for what."""

from django.db.models import Q
from django.db.models.functions import Left

from rooms.home import limits
from rooms.mail import turns
from rooms.models import Agent, Message, Task

ASKING = [kind for kind in Message.TALK if kind != Message.Kind.ACK]
# Enough to tell a DONE. `is_done` marks only one that closed the exchange, and not one that ended a worker's part.
OPENING = Left("text", 40)


def waiters_on(awaited: Agent) -> list[Agent]:
    """Those who wrote to it since the last DONE between them, and those parked in a wait that is meant for it.

    So is the lead of a task that it is to do.
    """
    writers = _writers_to(awaited) | _leads_of(awaited)
    members = Agent.objects.filter(Q(room=awaited.room_id) | Q(pk__in=writers), left_at=None).select_related("room")
    return [
        agent
        for agent in members.order_by("pk")
        if not _shares_its_chat(agent, awaited)
        and (agent.pk in writers or (agent.is_listening and _is_meant(agent, awaited, agent.waits_for)))
    ]


def would_wait_on(waiter: Agent, awaited: Agent, sender_key: str) -> bool:
    """The same question about a wait that is about to begin, for the sender with this key or for anyone."""
    if _shares_its_chat(waiter, awaited):
        return False
    return _is_meant(waiter, awaited, sender_key) or waiter.pk in _writers_to(awaited)


def _is_meant(waiter: Agent, awaited: Agent, sender_key: str) -> bool:
    if sender_key:
        return sender_key == awaited.key
    if awaited.left_at and waiter.joined_at and awaited.left_at < waiter.joined_at:
        return False
    others = Agent.objects.filter(room=waiter.room_id, left_at=None).exclude(pk__in=(waiter.pk, awaited.pk))
    return not others.exclude(joined_at=None).exists() or awaited.pk in _writers_to(waiter)


def _writers_to(agent: Agent) -> set[int]:
    latest = agent.deliveries.order_by("-message_id").values("message_id")[: limits.INBOX]
    received = Message.objects.filter(pk__in=latest, kind__in=ASKING, sender__isnull=False)
    received = received.filter(task__finished_at=None)  # Nobody waits for more of a task that is over.
    said = received.order_by("pk").values_list("pk", "sender", OPENING)
    last_words = {sender: (pk, turns.says_done(opening)) for pk, sender, opening in said}
    if not last_words:
        return set()
    since = min(pk for pk, _ in last_words.values())
    own = agent.room.messages.filter(pk__gt=since, sender=agent, kind__in=ASKING).order_by("-pk")[: limits.INBOX]
    closed = next((pk for pk, opening in own.values_list("pk", OPENING) if turns.says_done(opening)), 0)
    return {sender for sender, (pk, is_done) in last_words.items() if pk > closed and not is_done}


def _leads_of(agent: Agent) -> set[int]:
    to_do = agent.tasks.unfinished().exclude(status=Task.Status.REVIEW).exclude(lead=None)
    return set(to_do.values_list("lead", flat=True))


def _shares_its_chat(agent: Agent, other: Agent) -> bool:
    return agent.chat_id == other.chat_id
