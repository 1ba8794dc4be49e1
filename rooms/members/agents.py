"""Finding agents, and ending their membership. Joining also sorts out their mail, so it is in `rooms.work`."""

from django.db.models import QuerySet

from rooms import clock
from rooms.core import changes, lifecycle
from rooms.core.database import sole, store, write
from rooms.members import names
from rooms.models import Agent, Chat, Room


def named(room: Room, name: str, *, with_chat: bool = True) -> Agent | None:
    """Its chat has twice its columns, and so is most of the cost."""
    found = Agent.objects.select_related("chat") if with_chat else Agent.objects
    if agent := sole(found.filter(room=room, key=names.key_of(name))):
        agent.room = room
    return agent


def members_of(chat: Chat) -> list[Agent]:
    """The names that a chat goes by, in every room."""
    return list(chat.agents.select_related("room").filter(left_at=None).order_by("pk"))


def name_of(chat: Chat, seen_from: Room | None = None) -> str:
    """What to call a chat before others, whether or not it has joined a room."""
    members = members_of(chat)
    if not members:
        return f"another chat ({chat})"
    agent = next((each for each in members if each.room == seen_from), members[0])
    return agent.address_from(seen_from or agent.room)


def in_room(room_id: int) -> QuerySet[Agent]:
    """Without those who have left, of whom an old room has thousands."""
    return Agent.objects.select_related("chat").filter(room_id=room_id, left_at=None).order_by("pk")


def leave(agent: Agent) -> None:
    """End a membership. If its chat ended, its report and ask stay in view; leaving once more takes them away."""
    with write():
        was_member = agent.is_member
        ending = agent.chat.ending if was_member and agent.chat and agent.chat.ended_at else ""
        store(agent, left_at=agent.left_at or clock.now(), ending=ending, listening_until=None, wait_ticket="")
        lifecycle.end_work(agent)
        if was_member:
            lifecycle.left.send(sender=None, agent=agent)
        changes.announce(changes.of_room(agent.room_id), *agent.topics)
