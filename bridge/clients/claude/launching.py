"""Opening Claude Code as a worker."""

import asyncio
import json
import re
from contextlib import suppress
from pathlib import Path

import psutil

from bridge.clients.claude import folders, sessions, steering
from bridge.clients.contract import table_in, text_in
from bridge.launching import terminals
from bridge.launching.start import Start
from bridge.steering.rights import Rights

PROGRAM = "claude"
START_DIALOGS = {
    "Trust this folder?": "Trust this folder?",
    "Trust this repository?": "Trust this repository?",  # As it asks in a worktree.
    "New MCP server found": "New MCP server found",
    "Bypass Permissions mode": "Bypass Permissions mode",
}
# What it starts in if no settings name a mode.
UNSET_MODE = "auto"
NARROWER_MODES = ("auto", "acceptEdits", "default", "plan")

new_chat_id = steering.new_chat_id


def arguments(start: Start) -> list[str]:
    chat = ["--resume", start.chat_id] if start.resumes else ["--session-id", start.chat_id, "--name", start.name]
    model = ["--model", start.model] if start.model else []
    mode = ["--permission-mode", start.mode] if start.mode else []
    # Even after `--`, it takes a lone word such as `update` for one of its commands.
    prompt = f"{start.prompt} " if re.fullmatch(r"[a-z][a-z-]*", start.prompt) else start.prompt
    return [*chat, *model, *mode, "--", prompt]


def choices(folder: str) -> list[Rights]:
    own = _mode_in_settings(Path(folder))
    narrower = [mode for mode in NARROWER_MODES if steering.MODES[mode] < steering.MODES[own]]
    return [rights for mode in (own, *narrower) if (rights := steering.rights_in(mode, folder))]


async def stop(chat_id: str) -> None:
    """A chat that was sent to the background has left its terminal."""
    if session := await asyncio.to_thread(sessions.live_session, chat_id):
        with suppress(psutil.Error):
            await asyncio.to_thread(terminals.end_processes, [psutil.Process(session.pid)])


def _mode_in_settings(project: Path) -> str:
    for file in folders.settings_files(project):
        with suppress(OSError, ValueError, TypeError, RecursionError):  # Claude passes over such a file too.
            if mode := text_in(table_in(dict(json.loads(file.read_bytes())), "permissions"), "defaultMode"):
                return mode if mode in steering.MODES else steering.DEFAULT_MODE
    return UNSET_MODE
