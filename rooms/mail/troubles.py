"""Telling whoever waits on an agent that it has stopped: at once, with what to do next, and once for each stop."""

from collections.abc import Iterable

from django.dispatch import receiver

from rooms.core import changes, lifecycle
from rooms.core.database import write
from rooms.home.trouble import TroubleKind
from rooms.mail import awaited, lines, notices
from rooms.members import agents, troubles
from rooms.models import Agent, Chat, Delivery, Task, TroubleNotice

# The client's own account stays out of these, which may wake a chat. `who` has it.
ADVICE: dict[str, str] = {
    TroubleKind.APPROVAL: (
        "Its client shows a permission prompt or a question that only the human can answer, and the human is told. "
        "It goes on by itself after that: keep waiting, or do other work."
    ),
    TroubleKind.LIMIT: "It is woken for its mail after that. Give its work to another agent, or write to it and wait.",
    TroubleKind.ERROR: "A message makes it try again. If that fails, give its work to another or tell your user.",
    TroubleKind.DIED: "No answer comes unless the human resumes it. Give its work to another or tell your user.",
}
NO_RESET = "Nothing wakes it until the human has seen to that. Give its work to another agent, or tell your user."


def for_sender(sender: Agent, recipients: Iterable[Agent]) -> dict[Agent, str]:
    """The stopped among them, each with what to tell the sender. That is nothing, if it has been told."""
    found = {}
    for stopped in recipients:
        if chat := troubles.chat_of(stopped):
            with write():
                told, is_new = TroubleNotice.objects.get_or_create(chat=chat, agent=sender)
                is_news = is_new or _withdraw([told])
            found[stopped] = _news(stopped, chat, sender) if is_news else ""
    return found


def tell_new_waiter(waiter: Agent, sender_key: str) -> bool:
    """As a wait begins, for this sender or for anyone. True if the waiter now has mail about a stop."""
    if not troubles.may_be_any_in(waiter.room_id):
        return False
    untold = troubles.stopped().filter(room=waiter.room_id).exclude(chat__trouble_notices__agent=waiter)
    due = [stopped for stopped in untold if awaited.would_wait_on(waiter, stopped, sender_key)]
    for stopped in due:
        tell(waiter, stopped)
    return bool(due)


def tell(waiter: Agent, stopped: Agent) -> None:
    if chat := troubles.chat_of(stopped):
        with write():
            if not chat.trouble_notices.filter(agent=waiter).exists():
                notify(waiter, chat, _news(stopped, chat, waiter), wakes=True)


def notify(waiter: Agent, about: Chat, text: str, *, wakes: bool) -> None:
    """Such mail passes every filter of a wait, and is taken back if it is outdated before it is read."""
    message = notices.tell(waiter, text, wakes=wakes)
    TroubleNotice.objects.update_or_create(chat=about, agent=waiter, defaults={"message": message})


def tell_instead(waiter: Agent, about: Chat) -> None:
    """The waiter is about to be told of this stop in other words, and need not hear it twice."""
    told, _ = TroubleNotice.objects.get_or_create(chat=about, agent=waiter)
    _withdraw([told])


def start_afresh(chat: Chat) -> None:
    """Nobody has been told of the stop that comes next."""
    _withdraw(chat.trouble_notices.all())
    chat.trouble_notices.all().delete()


@receiver(lifecycle.trouble_began)
def _tell_waiters(chat: Chat, **_: object) -> None:
    start_afresh(chat)
    for stopped in agents.members_of(chat):
        for waiter in awaited.waiters_on(stopped):
            tell(waiter, stopped)


@receiver(lifecycle.trouble_ended)
def _go_on(chat: Chat, kind: str, **_: object) -> None:
    # A headless run exits after its failure, which is then still the news.
    if not chat.ended_at or kind == TroubleKind.APPROVAL:
        _withdraw(chat.trouble_notices.all())
    if kind == TroubleKind.LIMIT:  # The turn that hit the limit may have been a wake-up, and read nothing.
        Delivery.objects.filter(agent__chat=chat, state=Delivery.State.QUEUED, old=False).update(woke=False)
        changes.announce(changes.WAKE)


def _news(stopped: Agent, chat: Chat, reader: Agent) -> str:
    advice = NO_RESET if chat.trouble == TroubleKind.LIMIT and not chat.trouble_until else ADVICE[chat.trouble]
    led = stopped.tasks.unfinished().filter(lead=reader).exclude(status=Task.Status.REVIEW).order_by("number")
    if chat.trouble in (TroubleKind.LIMIT, TroubleKind.ERROR) and (tasks := lines.listed(map(str, led))):
        advice += f" It keeps {tasks} unless you assign that to another."
    return f"{stopped.address_from(reader.room)} {troubles.words_for(chat)}. {advice}"


def _withdraw(told: Iterable[TroubleNotice]) -> bool:
    """From the inboxes of those who have not read it. The transcript keeps it."""
    messages = [notice.message_id for notice in told if notice.message_id]
    return bool(messages and Delivery.objects.filter(message__in=messages, state=Delivery.State.QUEUED).delete()[0])
