"""Paths as claims compare and show them."""

import sys
import unicodedata
from pathlib import Path, PurePath

from rooms import checkouts
from rooms.models import Agent
from rooms.refused import Refused


def resolve(written: str, start: str) -> Path:
    if not written.strip():
        raise Refused("a path is empty. Name a file or a folder.")
    return checkouts.real_path(written.strip(), start)


def start_of(agent: Agent) -> str:
    """Where the agent's relative paths begin."""
    return agent.checkout or agent.room.folder


def covers(claimed: str | PurePath, path: str | PurePath) -> bool:
    outer, inner = _parts(claimed), _parts(path)
    return inner[: len(outer)] == outer


def overlap(one: str | PurePath, other: str | PurePath) -> bool:
    return covers(one, other) or covers(other, one)


def shown(path: str | PurePath, start: str) -> str:
    """Relative where that is shorter, and always on one line."""
    inside = start and PurePath(path).is_relative_to(start) and PurePath(path) != PurePath(start)
    text = str(PurePath(path).relative_to(start) if inside else path)
    return text if text.isprintable() else repr(text)


def _parts(path: str | PurePath) -> tuple[str, ...]:
    # The usual disks of macOS and Windows take every spelling of a name for the same file.
    folds = sys.platform in ("darwin", "win32")
    return PurePath(unicodedata.normalize("NFC", str(path)).casefold() if folds else path).parts
