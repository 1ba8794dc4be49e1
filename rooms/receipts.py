"""What becomes of a delivery after it was returned: confirmed by a hook, acknowledged, replied to."""

from django.db.models import QuerySet

from rooms import changes, clock
from rooms.database import write
from rooms.models import Agent, Chat, Delivery, Message

State = Delivery.State


def confirm(chat: Chat, message_ids: list[int]) -> None:
    """The chat's hook saw these ids in a tool's result."""
    awaited = Delivery.objects.filter(agent__chat=chat, state__in=(State.UNCONFIRMED, State.UNKNOWN))
    if message_ids:
        move(awaited.filter(message__in=message_ids), State.SUBMITTED)


def note_answer(agent: Agent, answered: Message, answer: Message) -> None:
    state = State.ACKNOWLEDGED if answer.kind == Message.Kind.ACK else State.REPLIED
    move(agent.deliveries.filter(message=answered).exclude(state=State.REPLIED), state)


def move(deliveries: QuerySet[Delivery], state: Delivery.State) -> None:
    with write():
        if found := dict(deliveries.values_list("pk", "message__room_id")):
            Delivery.objects.filter(pk__in=found).update(state=state, changed_at=clock.now())
            changes.announce(*map(changes.of_room, set(found.values())))
