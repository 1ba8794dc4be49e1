"""Starting, steering and interrupting turns on a Codex app-server."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from bridge.clients.codex import app_server
from bridge.clients.codex.app_server import AppServer, Declined, ProtocolChanged, thread_status
from bridge.clients.codex.steering import sandbox
from bridge.steering.rights import Rights
from rooms.home.refused import Refused


async def open_chat(codex: AppServer, chat_id: str, cwd: str, allowed: Rights) -> str:
    """Load a closed chat or, without an id, begin one, with no more than these rights. Returns its id."""
    limits = sandbox.limits(allowed, cwd)
    # Looked at once more, as late as can be, because merely opening a chat starts its project's MCP servers.
    if files := allowed.lacks(allowed._replace(settings=sandbox.project_files(cwd))):
        raise Refused(f"{files[0]} has just changed. Nothing was sent: ask again.")
    if chat_id:
        opened = await codex.request("thread/resume", threadId=chat_id, excludeTurns=True, **limits)
    else:
        opened = await codex.request("thread/start", cwd=cwd, threadSource="user", **limits)
    given = sandbox.granted(opened, cwd)
    if not (given and allowed.covers(given)):
        raise Refused(
            f"Codex opened the chat with other permissions than were allowed ({given or 'not known'}), so nothing "
            "was sent. Open the chat in `codex` yourself, and send the message again."
        )
    match opened:
        case {"thread": {"id": str(opened_id)}}:
            return opened_id
    raise ProtocolChanged(f"an opened thread has no id: {opened}")


@asynccontextmanager
async def unattended_server() -> AsyncIterator[AppServer]:
    """A private app-server. Nobody can see its questions, so each is turned down."""

    async def decline_all() -> None:
        with suppress(Refused):
            async for event in codex.events():
                if event.id is not None:
                    await codex.decline(event, "Nobody is here to answer.")

    async with app_server.private() as codex:
        declining = asyncio.create_task(decline_all())
        try:
            yield codex
        finally:
            declining.cancel()


async def send(codex: AppServer, chat_id: str, text: str, *, now: bool) -> str:
    """Deliver to a loaded chat, changing none of its settings. Returns what became of the message."""
    status, flags = await thread_status(codex, chat_id)
    outcome = "waiting on approval" if flags else "steered" if status == "active" else "started"
    if now and status == "active" and await interrupt(codex, chat_id):
        outcome = "interrupted"
    # On a busy chat this joins the running turn, and unlike turn/steer it cannot lose a race with the turn's end.
    await codex.request("turn/start", threadId=chat_id, input=[{"type": "text", "text": text}])
    return outcome


async def interrupt(codex: AppServer, chat_id: str) -> bool:
    """False when no turn was running."""
    match await codex.request("thread/turns/list", threadId=chat_id, limit=1):
        case {"data": [{"id": str(turn_id), "status": "inProgress"}]}:
            try:
                await codex.request("turn/interrupt", threadId=chat_id, turnId=turn_id)
            except Declined:
                return False
            return True
    return False
