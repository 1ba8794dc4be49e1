"""Opening Gemini CLI as a worker."""

import uuid
from pathlib import Path

from bridge.clients.gemini import folders
from bridge.installing.entries import obstacles
from bridge.installing.settings_files.formats import COMMENTED_JSON, look_up
from bridge.launching.start import Start
from bridge.steering.rights import Level, Rights

PROGRAM = "gemini"
START_DIALOGS = {
    "Do you trust the files in this folder?": "folder trust",
    "How would you like to authenticate": "sign-in",
    "Enter Gemini API Key": "sign-in",
}
# The widest first. Settings cannot choose `yolo`.
MODES = {"auto_edit": Level.EDITS, "default": Level.ASKS, "plan": Level.READS}


def new_chat_id() -> str:
    return str(uuid.uuid4())


def arguments(start: Start) -> list[str]:
    given = {
        "resume" if start.resumes else "session-id": start.chat_id,
        "model": start.model,
        "approval-mode": start.mode,
        "prompt-interactive": start.prompt,
    }
    return [f"--{flag}={value}" for flag, value in given.items() if value]


def choices(folder: str) -> list[Rights]:
    layers = obstacles.read(folders.settings_files(Path(folder)), COMMENTED_JSON)[0]
    chosen = obstacles.deciding(layers, lambda settings: look_up(settings, "general", "defaultApprovalMode"))[1]
    widest = MODES.get(str(chosen), Level.ASKS)
    return [Rights(mode, level, (folder,), sandboxed=False) for mode, level in MODES.items() if level <= widest]


async def stop(chat_id: str) -> None:
    """Nothing of it outlasts its terminal."""
