"""The name of a chat that gives none, such as `claude:main`: its client, and the branch that it began on."""

import re

from rooms.core.database import write
from rooms.home.refused import Refused
from rooms.members import agents, directory, names
from rooms.members.callers import Caller
from rooms.models import Agent, Chat
from rooms.models.members import NAME_LENGTH


def enter(caller: Caller, room: str | None, own_room: str) -> Agent:
    """The agent that the chat already is in the room, or else a new one. A call about no room joins no further one."""
    if not caller.chat:
        raise Refused("me is missing. Give your name in the room.")
    with write():
        known = sorted(agents.members_of(caller.chat), key=lambda agent: agent.seen_at or 0, reverse=True)
        address = directory.address_of(room or own_room, caller.cwd, caller.locator)
        known_room = directory.find(address)
        if here := [agent for agent in known if agent.room == known_room] or ([] if room else known):
            return here[0]
        wanted = known[0].name if known else _minted(caller.chat, caller)
        name = agents.free_name(known_room, wanted, caller) if known_room else wanted
        return agents.enter(caller, name, room or own_room)


def _minted(chat: Chat, caller: Caller) -> str:
    branch = caller.locator.locate(caller.locator.real_path(caller.cwd)).branch if caller.cwd else ""
    handle = ":".join(filter(None, (chat.client, branch)))
    return re.sub(rf"[^\w{re.escape(names.NAME_PUNCTUATION)}]", "-", handle)[:NAME_LENGTH]
