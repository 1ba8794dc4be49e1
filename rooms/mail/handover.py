"""The mail of a name that a chat takes. What was sent to an earlier chat of that name never reaches it."""

from django.db.models import Q

from rooms import clock
from rooms.core.database import store
from rooms.mail import inboxes, turns
from rooms.models import Agent, Delivery, Message

State = Delivery.State
# Enough to follow the exchange under way without filling a newcomer's context.
CATCH_UP = 20


def close_inbox(agent: Agent) -> None:
    """Another chat is to have the name. Of what came while nobody had it, only the human's word is still news."""
    until = agent.left_at or clock.now()
    store(agent, earlier_chat_until=until)
    unread = agent.deliveries.filter(state__in=Delivery.UNREAD)
    if (withheld := unread.filter(agent.earlier_chats_mail)).exists():
        inboxes.move(withheld.filter(state=State.QUEUED), State.EXPIRED)
        inboxes.move(withheld, State.UNKNOWN)
        store(agent, missed_some=True)
    unread.exclude(Q(message__from_human=True, message__created_at__gt=until)).update(old=True, wakes=False)
    agent.sent.exclude(key=None).update(key=None)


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
