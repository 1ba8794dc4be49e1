"""Which of the app-server's chats a person has left. It keeps one for a minute after /clear or /quit, looking open."""

import asyncio
import time
from contextlib import suppress
from typing import NamedTuple

from bridge.clients.codex import app_server, processes
from bridge.clients.codex.app_server import AppServer, Declined, Json, ProtocolChanged
from rooms.home.refused import Refused

# A thread without a window is unloaded after 60 s. Within this time it is certain to be there still.
SURELY_LOADED_S = 50
# And a thread that is still loaded after this time has a window.
UNLOAD_S = 75


class Thread(NamedTuple):
    id: str
    cwd: str
    name: str
    idle: bool
    from_terminal: bool
    unused: bool
    created: int
    updated: int


async def open_threads(codex: AppServer) -> list[Thread]:
    """The loaded threads that are a person's chats, and not subagents or title writers."""
    found = []
    for thread_id in await app_server.loaded_threads(codex):
        with suppress(Declined):  # Unloaded since it was listed.
            if thread := _persons_chat(await codex.request("thread/read", threadId=thread_id), thread_id):
                found.append(thread)
    return found


async def may_be_closed(codex: AppServer, thread_id: str) -> bool:
    """Whether chats outnumber their windows, and this could be one that lost its own."""
    threads = [thread for thread in await open_threads(codex) if thread.from_terminal]
    own = next((thread for thread in threads if thread.id == thread_id), None)
    if not own or not own.idle:
        return False
    windows = await asyncio.to_thread(processes.count_windows)
    # By the end of its first turn, a hook of the chat that /clear started has said so.
    successors = [other for other in threads if (other.unused or not other.idle) and _may_have_replaced(other, own)]
    return not windows or (windows < len(threads) and bool(successors))


async def cleared_for(thread_id: str) -> tuple[list[str], bool]:
    """The threads of which /clear may have left one to start this one, and whether it must be among them."""
    threads = []
    with suppress(Refused):
        async with app_server.daemon() as codex:
            threads = await open_threads(codex)
    own = next((thread for thread in threads if thread.id == thread_id), None)
    if not own:
        holder = await asyncio.to_thread(processes.holder_of, thread_id)
        others = [other for other in holder.threads if other != thread_id] if holder else []
        return others, bool(holder and not holder.is_server)
    age = time.time() - own.created
    older = [thread.id for thread in threads if _may_have_replaced(own, thread)]
    return (older, age < SURELY_LOADED_S) if age < UNLOAD_S else ([], False)


def _persons_chat(read: Json, thread_id: str) -> Thread | None:
    try:
        thread = read["thread"]
        if thread.get("threadSource") not in ("user", None) or thread.get("parentThreadId"):
            return None
        return Thread(
            thread_id,
            cwd=thread["cwd"],
            name=thread.get("name") or "",
            idle=thread["status"]["type"] != "active",
            from_terminal=thread.get("originator") == "codex-tui",
            unused=not thread.get("preview"),
            created=int(thread["createdAt"]),
            updated=int(thread["updatedAt"]),
        )
    except (KeyError, TypeError, ValueError, AttributeError):
        raise ProtocolChanged(f"thread/read: {read}") from None


def _may_have_replaced(newer: Thread, older: Thread) -> bool:
    # Ids sort by time. The title of a chat can be written a few seconds after its turn.
    return newer.id > older.id and newer.cwd == older.cwd and older.idle and older.updated <= newer.created + 5
