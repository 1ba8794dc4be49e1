"""A person has stopped a chat's turn, with Esc or by saying no at a prompt."""

from datetime import datetime

from rooms.core.database import write
from rooms.home.trouble import TroubleKind
from rooms.mail import awaited, troubles, wakeups
from rooms.members import agents, chats
from rooms.models import Chat

NEWS = "The human interrupted {} at {:%H:%M} UTC. Expect no answer until they restart it, and leave that to them."


def record(chat: Chat, at: datetime) -> None:
    with write():
        wakeups.respect_interrupt(chat, at)
        chats.turn_ended(chat)
        if chat.trouble == TroubleKind.APPROVAL:
            chats.trouble_over(chat)
        if not chat.trouble:
            _tell_waiters(chat, at)


def _tell_waiters(chat: Chat, at: datetime) -> None:
    """It wakes nobody: the person may be stopping every chat, one after the other."""
    troubles.start_afresh(chat)
    for stopped in agents.members_of(chat):
        for waiter in awaited.waiters_on(stopped):
            text = NEWS.format(stopped.address_from(waiter.room), at)
            troubles.notify(waiter, chat, text, wakes=waiter.is_listening)
