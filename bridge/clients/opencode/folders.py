"""Where OpenCode keeps its files. They are in the same places on every system."""

import os
from pathlib import Path

# Each of the first two stands for the folder above OpenCode's own.
VARIABLES = SETTINGS_VARIABLE, DATA_VARIABLE, DATABASE_VARIABLE = "XDG_CONFIG_HOME", "XDG_DATA_HOME", "OPENCODE_DB"
NAMES = ("opencode.jsonc", "opencode.json")


def settings_folder() -> Path:
    """Holds opencode.json, plugins/ and skills/."""
    return _under(SETTINGS_VARIABLE, "~/.config")


def database() -> Path:
    return _under(DATA_VARIABLE, "~/.local/share") / (os.environ.get(DATABASE_VARIABLE) or "opencode.db")


def settings_files(project: Path) -> list[Path]:
    """All that hold for a chat in that folder, the strongest first."""
    above = [project, *project.parents]
    top = next((index for index, folder in enumerate(above) if (folder / ".git").exists()), len(above))
    added = [Path(folder)] if (folder := os.environ.get("OPENCODE_CONFIG_DIR")) else []
    within = above[: top + 1]
    folders = [*added, *(each / ".opencode" for each in (Path.home(), *within)), *within]
    named = [Path(file)] if (file := os.environ.get("OPENCODE_CONFIG")) else []
    own = [settings_folder() / name for name in (*NAMES, "config.json")]
    return [*(each / name for each in folders for name in NAMES), *named, *own]


def _under(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable, "").strip() or default).expanduser().absolute() / "opencode"
