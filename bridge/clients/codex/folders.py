"""Where Codex keeps its files."""

import os
from pathlib import Path


def settings_folder() -> Path:
    """Holds config.toml, hooks.json, skills/, the databases and the transcripts."""
    return Path(os.environ.get("CODEX_HOME", "").strip() or "~/.codex").expanduser().absolute()


def control_socket() -> Path:
    """A link to the socket of the shared app-server, there only while one runs."""
    return settings_folder() / "app-server-control" / "app-server-control.sock"


def locks_folder() -> Path:
    """The process that has a chat open keeps a lock here, named for the chat."""
    return settings_folder() / "thread-writer-locks"
