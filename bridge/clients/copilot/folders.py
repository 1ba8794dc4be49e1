"""Where Copilot CLI keeps its files."""

import os
from collections.abc import Mapping
from pathlib import Path

VARIABLE = "COPILOT_HOME"


def settings_folder(environ: Mapping[str, str] = os.environ) -> Path:
    return Path(environ.get(VARIABLE, "").strip() or "~/.copilot").expanduser().absolute()


def own_settings() -> Path:
    return settings_folder() / "settings.json"


def settings_files(project: Path) -> list[Path]:
    """All that hold for a chat in that folder, the strongest first."""
    shared = project / ".github" / "copilot"
    return [shared / "settings.local.json", shared / "settings.json", own_settings()]


def chats_folder(environ: Mapping[str, str] = os.environ) -> Path:
    """Holds a folder for each chat, named by its id."""
    return settings_folder(environ) / "session-state"


def transcript(chat_id: str, environ: Mapping[str, str] = os.environ) -> Path:
    return chats_folder(environ) / Path(chat_id).name / "events.jsonl"
