"""Messages that the turn cap refused. They are kept, and the next exchange of their room or task delivers each once."""

from datetime import datetime

from rooms.core.database import store
from rooms.mail.recipients import Audience
from rooms.models import Agent, Exchange, KeptMessage, Message, Task

# From one agent. A report and its corrections fit, and an agent that ignores the refusal cannot get around the cap.
MOST = 5
# What makes two sends the same message. A retry need not have the same key: the shim gives each call its own.
_CONTENT = ("sender", "recipient_name", "kind", "text", "reply_to_id")


def keep(message: Message, audience: Audience, task: Task | None) -> bool:
    """False if its sender has too many kept already. A retry is kept once."""
    own = message.room.kept_messages.filter(sender=message.sender, task=task)
    if own.filter(**_content(message)).exists():
        return True
    if own.count() >= MOST:
        return False
    recipients = [agent.pk for agent in audience.agents]
    rest = {"room": message.room, "task": task, "key": message.key or "", "expires_at": message.expires_at}
    KeptMessage.objects.create(**_content(message), **rest, recipients=recipients)
    return True


def take(exchange: Exchange) -> list[tuple[Message, list[Agent]]]:
    """Each as a message to publish, with its recipients, oldest first. Call it inside a write."""
    waiting = KeptMessage.objects.filter(room=exchange.room_id, task=exchange.task_id)
    if not (found := list(waiting.select_related("sender__room").order_by("pk"))):
        return []
    waiting.delete()
    return [(message, _recipients(each)) for each in found if not (message := _message(each)).is_expired]


def take_those_for(agent: Agent, until: datetime) -> list[Message]:
    """Those that were written to its name by then, each as a message of that time. Call it inside a write."""
    by_name = agent.room.kept_messages.filter(kept_at__lte=until).exclude(recipient_name="").order_by("pk")
    found = [each for each in by_name if each.recipients == [agent.pk]]
    by_name.filter(pk__in=[each.pk for each in found]).delete()
    return [_message(each, created_at=each.kept_at) for each in found]


def pass_on(predecessor: Agent, agent: Agent) -> None:
    """It takes the predecessor's name by renaming itself, and so its place as a sender and as a recipient."""
    predecessor.kept_messages.update(sender=agent)
    for each in agent.room.kept_messages.exclude(sender=agent):
        if each.recipients == [predecessor.pk]:
            store(each, recipients=[agent.pk])


def note_delivered(exchange: Exchange, messages: list[Message]) -> None:
    if messages:
        store(exchange, from_kept=[*exchange.from_kept, *(message.pk for message in messages)])


def delivered_as(message: Message, exchange: Exchange) -> Message | None:
    """An agent that was refused often sends the same again once it may. By then it has been delivered."""
    if not exchange.from_kept:
        return None
    return Message.objects.filter(pk__in=exchange.from_kept, **_content(message)).first()


def _content(message: Message | KeptMessage) -> dict[str, object]:
    return {name: getattr(message, name) for name in _CONTENT}


def _message(kept: KeptMessage, **fields: object) -> Message:
    key = kept.key if kept.key and not kept.sender.sent.filter(key=kept.key).exists() else None
    rest = {"room": kept.room, "task_id": kept.task_id, "key": key, "expires_at": kept.expires_at}
    return Message(**_content(kept), **rest, **fields, sender_name=kept.sender.address_from(kept.room))


def _recipients(kept: KeptMessage) -> list[Agent]:
    """Those whom it was meant for, however long they have been silent since. A broadcast skips any who have left."""
    meant = Agent.objects.filter(pk__in=kept.recipients)
    return list(meant if kept.recipient_name else meant.filter(left_at=None))
