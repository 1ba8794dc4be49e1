"""Where Gemini CLI keeps its files."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

from bridge.installing.entries.connection import SERVER_NAME

# It stands in for the home folder.
VARIABLE = "GEMINI_CLI_HOME"
MANAGED_FOLDERS = {"darwin": "/Library/Application Support/GeminiCli", "win32": "C:/ProgramData/gemini-cli"}


def settings_folder(environ: Mapping[str, str] = os.environ) -> Path:
    """Holds settings.json, extensions/, policies/, and the transcripts under tmp/."""
    return Path(environ.get(VARIABLE, "").strip() or "~").expanduser().absolute() / ".gemini"


def extension(environ: Mapping[str, str] = os.environ) -> Path:
    """Ours."""
    return settings_folder(environ) / "extensions" / SERVER_NAME


def own_settings(environ: Mapping[str, str] = os.environ) -> Path:
    return settings_folder(environ) / "settings.json"


def managed_files() -> list[Path]:
    """An administrator's overrides, and defaults."""
    usual = Path(MANAGED_FOLDERS.get(sys.platform, "/etc/gemini-cli"), "settings.json")
    overrides = Path(os.environ.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or usual)
    return [overrides, overrides.with_name("system-defaults.json")]


def settings_files(project: Path, environ: Mapping[str, str] = os.environ) -> list[Path]:
    """All that hold for a chat in that folder, the strongest first."""
    overrides, defaults = managed_files()
    return [overrides, project / ".gemini" / "settings.json", own_settings(environ), defaults]
