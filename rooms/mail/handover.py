"""The mail of a name that a chat takes. What was sent to an earlier chat of that name never reaches it."""

from collections import defaultdict

from django.db.models import Q

from rooms import clock
from rooms.core.database import store
from rooms.mail import awaited, inboxes, kept, lines, messages, notices, troubles, turns
from rooms.models import Agent, Delivery, Message

State = Delivery.State
# Enough to follow the exchange under way without filling a newcomer's context.
CATCH_UP = 20


def close_inbox(agent: Agent) -> list[Message]:
    """Another chat is to have the name. Returns what was said to the last one, and will now never be read.

    Of what came while nobody had the name, only the human's word is still news.
    """
    until = agent.left_at or clock.now()
    store(agent, earlier_chat_until=until)
    for message in kept.take_those_for(agent, until):  # Posted only to be withheld with the rest.
        messages.publish(message, [agent])
    unread = agent.deliveries.filter(state__in=Delivery.UNREAD)
    withheld = unread.filter(agent.earlier_chats_mail)
    found = list(withheld.select_related("message__sender__room").order_by("message_id"))
    if found:
        inboxes.move(withheld.filter(state=State.QUEUED), State.EXPIRED)
        inboxes.move(withheld, State.UNKNOWN)
        store(agent, missed_some=True)
    unread.exclude(Q(message__from_human=True, message__created_at__gt=until)).update(old=True, wakes=False)
    agent.sent.exclude(key=None).update(key=None)
    agent.kept_messages.update(key="")
    lost = [each.message for each in found if _is_a_loss(each.message)]
    _tell_senders(agent, lost)
    return lost


def _is_a_loss(message: Message) -> bool:
    """What a task says of itself is said again to its next owner, lead or reviewer."""
    by_a_task = message.task_id is not None and message.kind == Message.Kind.HANDOFF
    return message.kind in awaited.ASKING and not (by_a_task or message.is_expired)


def _tell_senders(agent: Agent, lost: list[Message]) -> None:
    """They would otherwise wait for an answer from a chat that has never seen the question."""
    by_sender = defaultdict(list)
    for message in lost:
        if message.sender and message.sender.is_member and not turns.says_done(message.text):
            by_sender[message.sender].append(str(message))
    for sender, ids in by_sender.items():
        name = agent.address_from(sender.room)
        text = f"{name} is another chat now, and does not get your {lines.listed(ids)}. Send again what still matters."
        if agent.chat:
            troubles.notify(sender, agent.chat, text, wakes=True)
        else:
            notices.tell(sender, text, wakes=True)


def catch_up(agent: Agent) -> None:
    """Queue the latest broadcasts that went out while it was not there. Only the open exchange's are news."""
    talk = agent.room.messages.filter(kind__in=Message.TALK).order_by("-pk").defer("text")
    latest = list(talk[: CATCH_UP + 1])
    had = set(agent.deliveries.filter(message__in=latest).values_list("message_id", flat=True))
    unseen = [message for message in latest if message.pk not in had and message.sender_id != agent.pk]
    due = [message for message in unseen if message in latest[:CATCH_UP] and not message.recipient_name]
    exchange = turns.current(agent.room)
    is_news = {message: exchange is not None and message.exchange_id == exchange.pk for message in due}
    Delivery.objects.bulk_create(
        Delivery(message=message, agent=agent, old=not news, wakes=news and message.kind != Message.Kind.ACK)
        for message, news in is_news.items()
    )
    if len(unseen) > len(due):
        store(agent, missed_some=True)
