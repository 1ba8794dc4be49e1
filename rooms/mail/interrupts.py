"""A person has stopped a chat: with Esc, by saying no at a prompt, or by closing it.

Whoever waits on it is told, but nobody is woken: the person may be stopping every chat, one after the other.
"""

from datetime import datetime

from django.dispatch import receiver

from rooms.core import lifecycle
from rooms.core.database import write
from rooms.home.trouble import TroubleKind
from rooms.mail import awaited, troubles, wakeups
from rooms.members import agents, chats
from rooms.models import Chat

INTERRUPTED = "The human interrupted {} at {:%H:%M} UTC. No answer comes until they restart it. Leave that to them."
CLOSED = "{}'s chat was closed, so no answer is coming. Give its work to another or tell your user."


def record(chat: Chat, at: datetime) -> None:
    with write():
        wakeups.respect_interrupt(chat, at)
        chats.turn_ended(chat)
        if _is_news(chat):
            for stopped in agents.members_of(chat):
                for waiter in awaited.waiters_on(stopped):
                    text = INTERRUPTED.format(stopped.address_from(waiter.room), at)
                    troubles.notify(waiter, chat, text, wakes=waiter.is_listening)


@receiver(lifecycle.chat_ended)
def _tell_those_parked(chat: Chat, **_: object) -> None:
    """The others hear that nobody is listening when they next write."""
    if chat.ending in (Chat.Ending.CLOSED, Chat.Ending.VANISHED) and _is_news(chat):
        for gone in agents.members_of(chat):
            for waiter in awaited.waiters_on(gone):
                if waiter.is_listening:
                    troubles.notify(waiter, chat, CLOSED.format(gone.address_from(waiter.room)), wakes=True)


def _is_news(chat: Chat) -> bool:
    """A prompt is over with it. Any other trouble has been told, and says more."""
    if chat.trouble == TroubleKind.APPROVAL:
        chats.trouble_over(chat)
    if not chat.trouble:
        troubles.start_afresh(chat)
    return not chat.trouble
