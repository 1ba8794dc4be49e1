"""Opening Copilot CLI as a worker."""

import os
import uuid
from pathlib import Path

from bridge.clients.copilot import folders
from bridge.installing.entries import obstacles
from bridge.installing.settings_files.formats import COMMENTED_JSON
from bridge.launching.start import Start
from bridge.steering.rights import Level, Rights

PROGRAM = "copilot"
START_DIALOGS = {"Confirm folder trust": "folder trust"}
MODES = {"manual": Level.ASKS, "assisted": Level.MODEL_DECIDES, "allow-all": Level.ANYTHING}


def new_chat_id() -> str:
    return str(uuid.uuid4())


def arguments(start: Start) -> list[str]:
    given = {
        "resume" if start.resumes else "session-id": start.chat_id,
        "model": start.model,
        "interactive": start.prompt,
    }
    return [f"--{flag}={value}" for flag, value in given.items() if value]


def choices(folder: str) -> list[Rights]:
    """Only one, since no flag narrows what the settings allow."""
    layers = obstacles.read(folders.settings_files(Path(folder)), COMMENTED_JSON)[0]
    named = [str(settings.get("defaultPermissionMode")) for settings in layers.values()]
    if os.environ.get("COPILOT_ALLOW_ALL", "").lower() not in ("", "0", "false"):
        named.append("allow-all")
    mode = max(filter(MODES.__contains__, named), key=MODES.__getitem__, default="manual")
    return [Rights(mode, MODES[mode], (folder,), sandboxed=False)]


async def stop(chat_id: str) -> None:
    """Nothing of it outlasts its terminal."""
