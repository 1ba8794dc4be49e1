"""What `meat-proxy status` and `discover` say about waking."""

from collections import Counter
from typing import Any

from bridge.clients.capabilities import WAKING
from bridge.installing.checks import noted, passed
from bridge.waking import routes
from bridge.waking.routes import OpenChat
from rooms.core.database import in_database
from rooms.mail import lines
from rooms.members import agents
from rooms.models import Agent, Chat

FIX = "Update Meat Proxy and the client, then restart the server or the chat."


def checks() -> list[dict[str, str]]:
    """One line for the routes in use, and one for each route that has failed an open chat."""
    members = Agent.objects.select_related("room", "chat").filter(left_at=None, chat__ended_at=None).exclude(chat=None)
    names = {agent.chat: f"{agent.name}@{agent.room.label}" for agent in members.order_by("pk") if agent.chat}
    ways = Counter((chat.client, _way(chat)) for chat in names)
    summary = "; ".join(f"{count} {client} {way}" for (client, way), count in sorted(ways.items()))
    rows = [passed("waking", summary or "no chat has joined a room")]
    rows += [noted("waking", absence) for absence in WAKING.absences()]
    failed: dict[tuple[str, str, str], list[str]] = {}
    for chat, name in names.items():
        for route, reason in chat.wake_faults.items():
            failed.setdefault((route, reason, _way(chat)), []).append(name)
    for (route, reason, way), who in failed.items():
        detail = f"the {route} route failed for {lines.listed(who)}, now woken {way}: {reason}"
        rows.append(noted("waking", detail, FIX))
    return [row._asdict() for row in rows]


def _way(chat: Chat) -> str:
    if route := routes.of_client(chat.client).get(chat.wake_route):
        return route.how
    return chat.wake_route or ("only by the Stop hold" if chat.hooked_at else "not at all (no hooks)")


async def open_chats() -> list[dict[str, Any]]:
    """All that are open on this machine, whether or not they know of Meat Proxy. Looking joins nobody."""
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
