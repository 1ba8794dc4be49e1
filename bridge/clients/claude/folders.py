"""Where Claude Code and the Claude desktop app keep their files."""

import os
import sys
from pathlib import Path

VARIABLE = "CLAUDE_CONFIG_DIR"
MANAGED_FOLDERS = {"darwin": "/Library/Application Support/ClaudeCode", "win32": "C:/Program Files/ClaudeCode"}


def _chosen_folder() -> Path | None:
    chosen = os.environ.get(VARIABLE, "").strip()
    return Path(chosen).expanduser().absolute() if chosen else None


def settings_folder() -> Path:
    """Holds settings.json, skills/, sessions/ and projects/."""
    return _chosen_folder() or Path.home() / ".claude"


def state_file() -> Path:
    """.claude.json, which lists the MCP servers. It is inside the settings folder only when that was moved."""
    return (_chosen_folder() or Path.home()) / ".claude.json"


def managed_folder() -> Path:
    return Path(MANAGED_FOLDERS.get(sys.platform, "/etc/claude-code"))


def managed_files() -> list[Path]:
    """An administrator's settings, the strongest first. The first is Claude's copy of an organisation's."""
    drop_ins = sorted(managed_folder().glob("managed-settings.d/*.json"), reverse=True)
    return [settings_folder() / "remote-settings.json", *drop_ins, managed_folder() / "managed-settings.json"]


def settings_files(project: Path) -> list[Path]:
    """All that hold for a chat in that folder, the strongest first."""
    names = ("settings.local.json",) if project == Path.home() else ("settings.local.json", "settings.json")
    return [*managed_files(), *(project / ".claude" / name for name in names), settings_folder() / "settings.json"]


def desktop_folders() -> list[Path]:
    """Every place where the desktop app may keep its data on this system."""
    home = Path.home()
    if sys.platform == "darwin":
        return [home / "Library/Application Support/Claude"]
    if sys.platform == "win32":
        packages = Path(os.environ.get("LOCALAPPDATA") or home / "AppData/Local") / "Packages"
        roaming = Path(os.environ.get("APPDATA") or home / "AppData/Roaming")
        return [roaming / "Claude", *packages.glob("Claude_*/LocalCache/Roaming/Claude")]
    return [Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config") / "Claude"]
