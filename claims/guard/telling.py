"""Naming a chat to others, warning one whether or not it has joined a room, and saying a thing only once."""

from collections import OrderedDict
from collections.abc import Hashable

from rooms.mail import messages, notices
from rooms.members import agents
from rooms.models import Chat, Room

# Far more than all the chats on one machine bring up while it still matters.
REMEMBERED = 2_000


class Said(OrderedDict[Hashable, None]):
    """The latest things said. They are kept out of the database: a restart costs at most one repeated warning."""

    def is_first(self, key: Hashable) -> bool:
        is_new, self[key] = key not in self, None
        if len(self) > REMEMBERED:
            self.popitem(last=False)
        return is_new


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
