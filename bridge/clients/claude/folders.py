"""Where Claude Code and the Claude desktop app keep their files."""

import os
import sys
from pathlib import Path


def _chosen_folder() -> Path | None:
    chosen = os.environ.get("CLAUDE_CONFIG_DIR", "").strip()
    return Path(chosen).expanduser().absolute() if chosen else None


def settings_folder() -> Path:
    """Holds settings.json, skills/, sessions/ and projects/."""
    return _chosen_folder() or Path.home() / ".claude"


def state_file() -> Path:
    """.claude.json, which lists the MCP servers. It is inside the settings folder only when that was moved."""
    return (_chosen_folder() or Path.home()) / ".claude.json"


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
