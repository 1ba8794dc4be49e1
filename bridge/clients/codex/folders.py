"""Where Codex keeps its files."""

import os
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

VARIABLE = "CODEX_HOME"
DATABASES_VARIABLE = "CODEX_SQLITE_HOME"


def settings_folder(environ: Mapping[str, str] = os.environ) -> Path:
    """Holds config.toml, hooks.json, skills/ and the transcripts."""
    return Path(environ.get(VARIABLE, "").strip() or "~/.codex").expanduser().absolute()


def managed_folder() -> Path:
    """Where an administrator puts config.toml, managed_config.toml and requirements.toml."""
    return Path(os.environ["PROGRAMDATA"], "OpenAI", "Codex") if "PROGRAMDATA" in os.environ else Path("/etc/codex")


def settings_files() -> list[Path]:
    """Those that hold in every project, the strongest first."""
    managed = managed_folder()
    overriding = [managed / "requirements.toml", managed / "managed_config.toml"]
    return [*overriding, settings_folder() / "config.toml", managed / "config.toml"]


def databases_folder() -> Path:
    for file in settings_files():
        with suppress(OSError, ValueError, RecursionError):  # Codex itself does not start with such a file.
            if chosen := tomllib.loads(file.read_text(encoding="utf-8-sig")).get("sqlite_home"):
                return file.parent / Path(str(chosen)).expanduser()
    return Path(os.environ.get(DATABASES_VARIABLE, "").strip() or settings_folder()).expanduser().absolute()


def control_socket() -> Path:
    """A link to the socket of the shared app-server, there only while one runs."""
    return settings_folder() / "app-server-control" / "app-server-control.sock"


def locks_folder() -> Path:
    """The process that has a chat open keeps a lock here, named for the chat."""
    return settings_folder() / "thread-writer-locks"
