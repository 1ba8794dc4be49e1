"""A chat that its client carries on under a new id. It stays the same chat here, with all that it has."""

from rooms.core.database import write
from rooms.mail import lines
from rooms.members import chats
from rooms.models import Chat
from rooms.work import reminders


def move(chat: Chat, session_id: str) -> None:
    """A client's note of a move outlasts it, so nothing happens once the new id is in use."""
    with write():
        if chat.ending == Chat.Ending.MOVED or not is_unused(chat.client, session_id, chat.machine):
            return
        left_behind = chats.go_on_as(chat, session_id)
        if own := [agent.address for agent in chat.agents.select_related("room").filter(subagent_id="")]:
            reminders.tell_loss(
                left_behind,
                f"this conversation went on in the chat {session_id}, and the name {lines.listed(own, 3)} went with "
                "it, with its mail and claims. Leave `me` out to get a new one, and claim again before you edit.",
            )


def is_unused(client: str, session_id: str, machine: str) -> bool:
    """No chat has done anything under this id, though a hook may have named it."""
    known = chats.find(client, session_id, machine)
    return not (known and (known.prompted_at or known.ended_at or known.closing_at or known.agents.exists()))
