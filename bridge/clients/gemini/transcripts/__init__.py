"""Gemini CLI's chats, which it keeps by project."""

import glob
import json
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from bridge.clients.gemini import folders
from bridge.clients.gemini.client import CLIENT
from bridge.clients.gemini.transcripts import rows
from bridge.clients.shared import hooked_chats
from bridge.transcripts import jsonl
from bridge.transcripts.saved_chat import Activity, App, SavedChat, as_title, from_its_file

# A list reads only this much at each end of each transcript.
END_BYTES = 512 * 1024
REMEMBERED_TRANSCRIPTS = 8192
# So much of a chat's id is in its file's name.
ID_IN_NAME = 8


def chats(ending: str = "") -> list[SavedChat]:
    """A chat that was resumed can have several files. The newest stands for it."""
    oldest_first = sorted(_saved(ending), key=lambda chat: chat.updated)
    return list({chat.id: chat for chat in oldest_first}.values())


def saved_chat(chat_id: str) -> SavedChat | None:
    return next((chat for chat in chats(Path(chat_id[:ID_IN_NAME]).name) if chat.id == chat_id), None)


async def activities(chats: list[SavedChat]) -> list[Activity]:
    return await hooked_chats.activities(CLIENT.name, chats)


APPS = [App(CLIENT.name, CLIENT.name, chats)]
newest_first = from_its_file(rows.newest_first)


def _saved(ending: str) -> Iterator[SavedChat]:
    for project, cwd in _projects().items():
        for file in project.glob(f"chats/session-*{glob.escape(ending)}.jsonl"):
            with suppress(OSError):
                found = file.stat()
                if chat := _read_ends(file, cwd, found.st_mtime, found.st_size):
                    yield chat


def _projects() -> dict[Path, str]:
    """Each folder of Gemini's, and the project that it is for."""
    settings, found = folders.settings_folder(), {}
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        named = json.loads((settings / "projects.json").read_bytes())["projects"]
        found = {settings / "tmp" / name: cwd for cwd, name in named.items()}
    for marker in settings.glob("tmp/*/.project_root"):
        with suppress(OSError, ValueError):
            found[marker.parent] = marker.read_text(encoding="utf-8").strip()
    return found


@lru_cache(REMEMBERED_TRANSCRIPTS)
def _read_ends(file: Path, cwd: str, modified: float, size: int) -> SavedChat | None:
    chat_id = title = ""
    for row, end in jsonl.oldest_first(file, (b'"sessionId"', *rows.NEEDLES)):
        match row:
            case {"kind": "subagent"}:
                return None
            case {"sessionId": str(named)}:
                chat_id = named
            case dict():
                title = next((entry.text for entry in rows.entries(row) if entry.kind == "prompt"), "")
        if title or end > END_BYTES:
            break
    for row in jsonl.newest_first(file, (b'"summary"',), END_BYTES):
        match row:
            case {"$set": {"summary": str(summary)}} if summary:
                title = summary
                break
    return SavedChat(CLIENT.name, chat_id, as_title(title), cwd, modified, file) if chat_id else None
