"""What a chat is told of its unread mail: one notice while it is busy, and one wake-up once it is idle."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q, QuerySet

from rooms import clock
from rooms.core.database import write
from rooms.home import limits
from rooms.mail import lines, notices
from rooms.members import chats, pauses
from rooms.models import Agent, Chat, Delivery, Notice

# Beside the chat's other notices, within what a hook may say.
MAIL_LINES_BYTES = 2_000


@dataclass(frozen=True)
class Wakeup:
    """What an idle chat is woken with, and for. Its text is the server's own words, never another agent's."""

    text: str
    delivery_ids: list[int]
    notice_ids: list[int]
    # The permission mode of each sender, empty where there is none or it is not known.
    sender_modes: frozenset[str]


def chats_due() -> set[int]:
    """The chats worth a look, because something waits for them that has not had its wake-up."""
    # A busy chat that has been told can wait for its turn to end. One with no route or process is out of reach.
    idle = Q(agent__chat__busy=False) & (~Q(agent__chat__wake_route="") | Q(agent__chat__pid__isnull=False))
    untold = Q(agent__chat__busy=True, noticed=False)
    unheard = set(_unwoken().filter(idle | untold).values_list("agent__chat_id", flat=True).distinct())
    return unheard | set(Notice.objects.filter(wakes=True, chat__ended_at=None).values_list("chat_id", flat=True))


def has_untold_news(chat: Chat) -> bool:
    """Whether something is due that none of its hooks has come by to show."""
    return _unwoken().filter(agent__chat=chat, noticed=False).exists() or chat.notices.filter(wakes=True).exists()


def take(chat: Chat, route: str) -> Wakeup | None:
    """Take the right to wake an idle chat by this route, for all that is due. Only one caller gets it."""
    with write():
        due = list(_unwoken().filter(agent__chat=chat).select_related("agent__room").order_by("pk")[: limits.INBOX])
        told = list(chat.notices.filter(wakes=True).order_by("pk"))
        if not (due or told) or pauses.of_chat(chat) or not chats.begin_waking(chat, route):
            return None
        texts = lines.fitting((notice.text for notice in told), notices.SHOWN_BYTES)
        mail = Delivery.objects.filter(pk__in=[delivery.pk for delivery in due])
        wakeup = Wakeup(
            "\n".join([*texts, *_mail_lines(due)]),
            [delivery.pk for delivery in due],
            [notice.pk for notice in told[: len(texts)]],
            frozenset(mode or "" for mode in mail.values_list("message__sender__chat__permission_mode", flat=True)),
        )
        _mark(wakeup, spent=True)
    return wakeup


def confirm(wakeup: Wakeup) -> None:
    """The client took it. Otherwise its lines are shown again at the chat's next hook, in case they were dropped."""
    with write():
        Delivery.objects.filter(pk__in=wakeup.delivery_ids).update(noticed=True)
        Notice.objects.filter(pk__in=wakeup.notice_ids).delete()


def put_back(chat: Chat, wakeup: Wakeup) -> None:
    """Nothing was sent, so all of it is due again."""
    with write():
        _mark(wakeup, spent=False)
        chats.wakeup_not_sent(chat)


def respect_interrupt(chat: Chat, at: datetime) -> None:
    """A person stopped the chat. What came before that stays unread, but must not start it again."""
    with write():
        Delivery.objects.filter(agent__chat=chat, state__in=Delivery.UNREAD, message__created_at__lte=at).update(
            woke=True
        )
        chat.notices.filter(created_at__lte=at).update(wakes=False)


def notice_mail(chat: Chat) -> list[str]:
    """For a chat in the middle of a turn: a line for the mail that it has not been told of."""
    if not _any_untold(chat.pk) or pauses.of_chat(chat):
        return []
    untold = _unread().filter(agent__chat=chat, state=Delivery.State.QUEUED, noticed=False)
    with write():
        found = list(untold.select_related("agent__room").order_by("pk")[: limits.INBOX])
        Delivery.objects.filter(pk__in=[delivery.pk for delivery in found]).update(noticed=True)
    return _mail_lines(found)


def announce_at_stop(chat: Chat) -> list[str]:
    """A line for the mail that has not had its wake-up. In case the line is lost, its next hook says it again."""
    with write():
        due = Delivery.objects.filter(agent__chat=chat, agent__left_at=None, state__in=Delivery.UNREAD)
        news = due.filter(wakes=True, woke=False).exclude(message__expires_at__lte=clock.now())
        found = list(news.select_related("agent__room").order_by("pk")[: limits.INBOX])
        Delivery.objects.filter(pk__in=[delivery.pk for delivery in found]).update(woke=True, noticed=False)
    return _mail_lines(found)


def notice_unconfirmed(chat: Chat) -> list[str]:
    """A line for the mail that went to a call which the chat had abandoned."""
    unsure = _unread().filter(agent__chat=chat, state=Delivery.State.UNCONFIRMED)
    return _mail_lines(list(unsure.select_related("agent__room").order_by("pk")[: limits.INBOX]))


def _any_untold(chat_id: int) -> bool:
    # By a subquery, so that the inbox index is used and other agents' mail is not read.
    own = Agent.objects.filter(chat_id=chat_id, left_at=None).values("pk")
    return Delivery.objects.filter(state=Delivery.State.QUEUED, agent__in=own, wakes=True, noticed=False).exists()


def _unread() -> QuerySet[Delivery]:
    """Mail worth an interruption, for members that have no parked wait to take it."""
    now = clock.now()
    unread = Delivery.objects.filter(state__in=Delivery.UNREAD, wakes=True, agent__left_at=None)
    return unread.exclude(message__expires_at__lte=now).exclude(agent__listening_until__gt=now)


def _unwoken() -> QuerySet[Delivery]:
    return _unread().filter(woke=False)


def _mark(wakeup: Wakeup, *, spent: bool) -> None:
    Delivery.objects.filter(pk__in=wakeup.delivery_ids).update(woke=spent)
    Notice.objects.filter(pk__in=wakeup.notice_ids).update(wakes=not spent)


def _mail_lines(deliveries: list[Delivery]) -> list[str]:
    counts = Counter(delivery.agent for delivery in deliveries)
    rows = (
        f"{notices.SIGNATURE} {count} new message{'s' * (count > 1)} for you. "
        f'Read with wait(me="{agent.name}", room="{agent.room.label}", timeout=0).'
        for agent, count in counts.items()
    )
    return lines.fitting(rows, MAIL_LINES_BYTES)
