"""The chats that are open on this machine, whether or not they know of Meat Proxy. Looking joins nobody."""

from typing import Any

from bridge.clients.capabilities import WAKING
from bridge.waking.routes import OpenChat
from rooms.core.database import in_database
from rooms.members import agents
from rooms.models import Chat


async def open_chats() -> list[dict[str, Any]]:
    found = {client: await waking.discover() for client, waking in WAKING.all().items()}
    return await in_database(lambda: [_row(client, each) for client, own in found.items() for each in own])


def _row(client: str, found: OpenChat) -> dict[str, Any]:
    chat = Chat.objects.filter(client=client, session_id=found.session_id, machine="", ended_at=None).first()
    busy = found.busy if found.busy is not None or not chat else chat.busy
    return {
        "runtime": client,
        "session": found.session_id,
        "title": found.title,
        "cwd": (chat and chat.cwd) or found.cwd,
        "state": "unknown" if busy is None else "busy" if busy else "idle",
        "wake_route": (chat and chat.wake_route) or None,
        "joined_as": [f"{agent.name}@{agent.room.label}" for agent in agents.members_of(chat)] if chat else [],
    }
