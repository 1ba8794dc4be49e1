"""What becomes of a delivery after it was returned: confirmed by a hook, or acknowledged by its reader."""

from django.db.models import Q, QuerySet

from rooms.home.refused import Refused
from rooms.mail import inboxes
from rooms.members import presence
from rooms.members.callers import Caller
from rooms.models import Agent, Chat, Delivery, Message
from rooms.work import joining, naming

State = Delivery.State


def confirm(chat: Chat, message_ids: list[int]) -> None:
    """The chat's hook saw these ids in a tool's result."""
    awaited = Delivery.objects.filter(agent__chat=chat, state__in=(State.UNCONFIRMED, State.UNKNOWN))
    if message_ids:
        inboxes.move(awaited.filter(message__in=message_ids), State.SUBMITTED)


def acknowledge(caller: Caller, me: str, message_id: int) -> Delivery:
    """The recipient says that it has the message. It spends no turn and wakes nobody."""
    message = _message(message_id)
    joining.remind(caller)
    delivery = message.deliveries.filter(agent__in=_meant(caller, me)).first()
    if not delivery or _was_for_an_earlier_chat(delivery):
        raise Refused(f"message #{message_id} was not sent to {me or 'you'}. Acknowledge only what you received.")
    if delivery.status == State.EXPIRED:
        raise Refused(f"message #{message_id} expired before you read it. Ask its sender if it still matters.")
    with joining.entering(caller, delivery.agent.name, delivery.agent.room.label):
        inboxes.move(message.deliveries.filter(pk=delivery.pk).exclude(state=State.REPLIED), State.ACKNOWLEDGED)
        delivery.refresh_from_db()
    return delivery


def own_message(caller: Caller, me: str, message_id: int) -> Message:
    """A message that the caller sent or received."""
    message = _message(message_id)
    parties = Agent.objects.filter(Q(pk=message.sender_id) | Q(pk__in=message.deliveries.values("agent")))
    named = parties.filter(pk__in=_meant(caller, me))
    if not any(naming.is_open_to(agent, caller) or presence.is_gone(agent) for agent in named):
        raise Refused(
            f"you neither sent nor received message #{message_id}{me and f' as {me}'}. `history` shows its text."
        )
    return message


def replies_to(message: Message) -> dict[int | None, int]:
    """The id of each agent's first reply, by the agent's id. The human's is under None."""
    replies = message.replies.exclude(kind=Message.Kind.ACK).filter(Q(from_human=True) | Q(sender__isnull=False))
    return dict(replies.order_by("-pk").values_list("sender_id", "pk"))


def _meant(caller: Caller, me: str) -> QuerySet[Agent]:
    named = Agent.objects.filter(key__in=naming.keys_meant(caller, me))
    return named if me.strip() else named.filter(chat=caller.chat)


def _was_for_an_earlier_chat(delivery: Delivery) -> bool:
    return Delivery.objects.filter(delivery.agent.earlier_chats_mail, pk=delivery.pk).exists()


def _message(message_id: int) -> Message:
    if found := Message.objects.filter(pk=message_id).first():
        return found
    raise Refused(f"there is no message #{message_id}. Check the id against `history`.")
