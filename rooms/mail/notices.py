"""The server's own lines: to an agent, to a chat, or only for a room's transcript. They spend no turn."""

from collections.abc import Iterable

from rooms.core import changes
from rooms.core.database import write
from rooms.mail import lines, messages
from rooms.members import names
from rooms.models import Agent, Chat, Message, Notice, Room

# How a model tells our lines from whatever else is put before it.
SIGNATURE = "Meat Proxy:"
# Well inside what any client accepts from a hook, beside anything else that the hook says.
SHOWN_BYTES = 4_000
# So that any one notice fits, whatever its alphabet.
NOTICE_LENGTH = SHOWN_BYTES // 4 - 1


def tell(who: Agent | Chat, text: str, *, wakes: bool = False) -> Message | None:
    """The one way to tell an agent something. The words must be the server's own, never another agent's.

    An `Agent` gets it as mail, which is returned, and which the transcript shows. A `Chat`, joined or not, is shown it
    once, at its next hook. With `wakes`, an idle one is woken for it.
    """
    with write():
        if isinstance(who, Agent):
            return messages.publish(_from_server(who.room, text, who.name), [who], wakes=wakes)
        if who.hooked_at or wakes:  # Otherwise nothing would ever show it.
            Notice.objects.get_or_create(chat=who, text=_signed(text), wakes=wakes)
            changes.announce(changes.of_chat(who.pk), *([changes.WAKE] if wakes else []))
    return None


def record(room: Room, text: str) -> None:
    """For the transcript alone. No agent is told."""
    with write():
        messages.publish(_from_server(room, text), [])


def withdraw(agents: Iterable[Agent], text: str) -> None:
    """From those of their chats that have yet to be shown it."""
    Notice.objects.filter(text=_signed(text), chat__agents__in=agents).delete()


def take(chat: Chat) -> list[str]:
    if not chat.notices.exists():
        return []
    with write():
        waiting = list(chat.notices.order_by("pk"))
        shown = lines.fitting((notice.text for notice in waiting), SHOWN_BYTES)
        Notice.objects.filter(pk__in=[notice.pk for notice in waiting[: len(shown)]]).delete()
    return shown


def _from_server(room: Room, text: str, to: str = "") -> Message:
    return Message(room=room, sender_name=names.SERVER, recipient_name=to, kind=Message.Kind.NOTICE, text=text)


def _signed(text: str) -> str:
    return f"{SIGNATURE} {text}"[:NOTICE_LENGTH]
