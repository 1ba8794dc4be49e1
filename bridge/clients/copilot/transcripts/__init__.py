"""Copilot CLI's chats, each in a folder of its own."""

import json
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from bridge.clients.contract import table_in, text_in
from bridge.clients.copilot import folders
from bridge.clients.copilot.client import CLIENT
from bridge.clients.copilot.transcripts import rows
from bridge.clients.shared import hooked_chats
from bridge.transcripts import jsonl
from bridge.transcripts.saved_chat import Activity, App, SavedChat, as_title, from_its_file

# A list reads only this much of each transcript.
START_BYTES = 512 * 1024
REMEMBERED_TRANSCRIPTS = 8192
# In `workspace.yaml`. A name of several lines is only the first prompt again.
_NAME = re.compile(r"^name: ([^|>\r\n].*?)\s*$", re.MULTILINE)


def chats() -> list[SavedChat]:
    return list(filter(None, map(_saved, folders.chats_folder().glob("*/events.jsonl"))))


def saved_chat(chat_id: str) -> SavedChat | None:
    return _saved(folders.transcript(chat_id))


async def activities(chats: list[SavedChat]) -> list[Activity]:
    return await hooked_chats.activities(CLIENT.name, chats)


APPS = [App(CLIENT.name, CLIENT.name, chats)]
newest_first = from_its_file(rows.newest_first)


def _saved(file: Path) -> SavedChat | None:
    with suppress(OSError, ValueError):
        facts = file.stat()
        cwd, first_prompt = _read_start(file, min(facts.st_size, START_BYTES))
        title = as_title(_name(file.parent) or first_prompt)
        return SavedChat(CLIENT.name, file.parent.name, title, cwd, facts.st_mtime, file)
    return None


@lru_cache(REMEMBERED_TRANSCRIPTS)
def _read_start(file: Path, size: int) -> tuple[str, str]:
    """Its folder and its first prompt."""
    cwd = prompt = ""
    for row, end in jsonl.oldest_first(file, (b'"session.start"', b'"user.message"')):
        if row:
            cwd = cwd or text_in(table_in(table_in(row, "data"), "context"), "cwd")
            prompt = next((as_title(entry.text) for entry in rows.entries(row) if entry.kind == "prompt"), "")
        if prompt or end > size:
            break
    return cwd, prompt


def _name(folder: Path) -> str:
    with suppress(OSError, ValueError):
        if found := _NAME.search((folder / "workspace.yaml").read_text(encoding="utf-8")):
            name = found[1]
            if name.startswith("'"):
                return name[1:].removesuffix("'").replace("''", "'")
            return str(json.loads(name)) if name.startswith('"') else name
    return ""
