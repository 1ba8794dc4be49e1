"""Naming a chat to others, and warning one, whether or not it has joined a room."""

from rooms.mail import messages, notices
from rooms.members import agents
from rooms.models import Chat, Room


def name_of(chat: Chat, seen_from: Room | None = None) -> str:
    members = agents.members_of(chat)
    if not members:
        return f"another chat ({chat})"
    agent = next((each for each in members if each.room == seen_from), members[0])
    return messages.address_of(agent, seen_from or agent.room)


def tell(chat: Chat | None, text: str) -> None:
    """At its next hook. It wakes nobody: an idle chat cannot trip over the news."""
    if chat and chat.hooked_at:
        notices.tell(chat, f"Meat Proxy: {text}")
