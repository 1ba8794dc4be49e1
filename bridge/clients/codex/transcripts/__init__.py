"""Codex's chats, wherever they were begun: a terminal, `codex exec`, an editor or the desktop app."""

import asyncio
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from bridge.clients.codex import app_server
from bridge.clients.codex.folders import locks_folder
from bridge.clients.codex.transcripts import rollout, store
from bridge.transcripts import prompts
from bridge.transcripts.saved_chat import Activity, App, SavedChat, as_title, from_its_file
from rooms.home.refused import Refused

COLUMNS = ("id", "name", "title", "cwd", "rollout_path", "updated_at", "updated_at_ms")
KIND_COLUMNS = ("archived", "source", "thread_source", "originator")


def saved_chats(**where: str) -> list[SavedChat]:
    threads = store.rows("state", "threads", (*COLUMNS, *KIND_COLUMNS), **where)
    return [_saved(thread) for thread in threads if not thread.get("archived") and not _is_subagent(thread)]


def saved_chat(chat_id: str) -> SavedChat | None:
    return next(iter(saved_chats(id=chat_id)), None)


APPS = [App("codex", "codex", saved_chats)]
NEEDLES, entries = rollout.NEEDLES, rollout.entries
newest_first = from_its_file(rollout.newest_first)


def _is_subagent(thread: dict[str, Any]) -> bool:
    return "subagent" in f"{thread.get('source')} {thread.get('thread_source')}".lower()


def _saved(thread: dict[str, Any]) -> SavedChat:
    match thread:
        case {"updated_at_ms": int(milliseconds)}:
            updated = milliseconds / 1000
        case {"updated_at": int(seconds)}:
            updated = seconds
        case _:
            updated = 0
    file = Path(str(thread.get("rollout_path") or ""))
    return SavedChat(
        app="codex",
        id=str(thread["id"]),
        title=as_title(str(thread.get("name") or prompts.words_in(thread.get("title")))),
        cwd=str(thread.get("cwd") or "").removeprefix("\\\\?\\"),
        updated=updated,
        transcript=file if file.is_file() else None,
        in_desktop_app="desktop" in str(thread.get("originator")).lower(),
    )


async def activities(chats: list[SavedChat]) -> list[Activity]:
    """The daemon knows about the chats that it holds. For the rest, the files tell."""
    known: dict[str, Activity] = {}
    with suppress(Refused):
        async with app_server.daemon() as codex:
            for chat_id in set(await app_server.loaded_threads(codex)) & {chat.id for chat in chats}:
                status, flags = await app_server.thread_status(codex, chat_id)
                known[chat_id] = "waiting on approval" if flags else "busy" if status == "active" else "idle"
    return await asyncio.to_thread(lambda: [known.get(chat.id) or _activity_on_disk(chat) for chat in chats])


def _activity_on_disk(chat: SavedChat) -> Activity:
    if not is_open(chat.id):
        return "closed"
    for entry in rollout.newest_first(chat.transcript) if chat.transcript else ():
        if entry.kind in ("start", "completed", "interrupted", "failed"):
            return "busy" if entry.kind == "start" else "idle"
    return "idle"


def is_open(chat_id: str) -> bool:
    """Whether some Codex process holds the chat. A killed one leaves the lock's file, but not the lock."""
    try:
        with (locks_folder() / f"{Path(chat_id).name}.lock").open("rb") as lock:
            if sys.platform == "win32":
                lock.read(1)  # Windows refuses to read what is locked.
            else:
                import fcntl

                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except OSError:
        return True
    return False
