"""Claude's chats: those of the CLI, and those of the desktop app's Code tab, which keeps the same transcripts."""

import glob
import json
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from bridge.clients.claude.folders import desktop_folders, settings_folder
from bridge.clients.claude.sessions import live_sessions
from bridge.clients.claude.transcripts import rows
from bridge.transcripts import jsonl
from bridge.transcripts.saved_chat import Activity, App, SavedChat, as_title, from_its_file

ACTIVITIES: dict[str, Activity] = {"busy": "busy", "waiting": "waiting on approval"}
# A list reads only this much at each end of each transcript.
END_BYTES = 512 * 1024
# More than a month of anyone's chats, which is how long Claude keeps them.
REMEMBERED_TRANSCRIPTS = 8192
TITLE_KEYS = ("customTitle", "aiTitle")


def cli_chats() -> list[SavedChat]:
    in_desktop_app = {chat_id for chat_id, _, _ in _desktop_entries()}
    found: dict[str, SavedChat] = {}
    for file in (settings_folder() / "projects").glob("*/*.jsonl"):
        if file.stem not in in_desktop_app and not file.stem.startswith("agent-") and (chat := _saved(file)):
            found[chat.id] = max(chat, found.get(chat.id, chat), key=lambda one: one.updated)
    for session in live_sessions():
        if session.id not in found and session.id not in in_desktop_app:
            unprompted = SavedChat("claude_cli", session.id, as_title(session.name), session.cwd, session.started, None)
            found[session.id] = unprompted
    return list(found.values())


def desktop_chats() -> list[SavedChat]:
    found = []
    for chat_id, entry, updated in _desktop_entries():
        if not entry.get("isArchived"):
            saved = saved_chat(chat_id) or SavedChat("", chat_id, "", "", updated, None)
            title, cwd = str(entry.get("title") or saved.title), str(entry.get("cwd") or saved.cwd)
            found.append(saved._replace(app="claude_code", title=title, cwd=cwd, in_desktop_app=True))
    return found


def saved_chat(chat_id: str) -> SavedChat | None:
    files = (settings_folder() / "projects").glob(f"*/{glob.escape(Path(chat_id).name)}.jsonl")
    return max(filter(None, map(_saved, files)), key=lambda chat: chat.updated, default=None)


async def activities(chats: list[SavedChat]) -> list[Activity]:
    open_now = {
        session.id: "idle" if session.is_idle else ACTIVITIES.get(session.status, "open") for session in live_sessions()
    }
    return [open_now.get(chat.id, "closed") for chat in chats]


APPS = [
    App("claude_code", "claude", desktop_chats, hint="desktop Code tab", starts_in_window=True),
    App("claude_cli", "claude", cli_chats),
]
NEEDLES, entries = rows.NEEDLES, rows.entries
newest_first = from_its_file(rows.newest_first)


def _desktop_entries() -> Iterator[tuple[str, jsonl.Row, float]]:
    for folder in desktop_folders():
        for file in folder.glob("claude-code-sessions/*/*/local_*.json"):
            with suppress(OSError, ValueError):
                match json.loads(file.read_bytes()):
                    case {"cliSessionId": str(chat_id)} as entry:
                        yield chat_id, entry, file.stat().st_mtime


def _saved(file: Path) -> SavedChat | None:
    try:
        found = file.stat()
        return _read_ends(file, found.st_mtime, found.st_size)
    except OSError:
        return None


@lru_cache(REMEMBERED_TRANSCRIPTS)
def _read_ends(file: Path, modified: float, size: int) -> SavedChat | None:
    """The folder's name is a lossy spelling of the chat's, so that too comes from the rows."""
    needles = tuple(key.encode() for key in TITLE_KEYS)
    named = list(jsonl.newest_first(file, needles, END_BYTES))
    cwd = prompt = ""
    for row, end in jsonl.oldest_first(file, (*needles, *rows.NEEDLES)):
        if row:
            named.append(row)
            cwd = cwd or str(row.get("cwd") or "")
            prompt = next((entry.text for entry in rows.entries(row) if entry.kind == "prompt"), "")
        if prompt or end > END_BYTES:
            break
    # A first line that is too long to read must not hide the chat.
    cwd = cwd or next((str(row["cwd"]) for row in jsonl.newest_first(file, (b'"cwd"',), END_BYTES) if "cwd" in row), "")
    title = next((str(row[key]) for key in TITLE_KEYS for row in named if row.get(key)), prompt)
    return SavedChat("claude_cli", file.stem, as_title(title), cwd, modified, file) if cwd else None
