from rooms import clock
from rooms.core import changes, lifecycle
from rooms.core.database import write
from rooms.models import Agent


def leave(agent: Agent) -> None:
    """End a membership. Unread mail stays, for whoever takes the name next."""
    with write():
        agent.left_at, agent.listening_until, agent.wait_ticket = clock.now(), None, ""
        agent.save(update_fields=["left_at", "listening_until", "wait_ticket"])
        lifecycle.end_work(agent)
        changes.announce(changes.of_room(agent.room_id), *agent.topics)
