"""Paths as claims compare and show them."""

import sys
import unicodedata
from pathlib import Path, PurePath
from typing import NamedTuple

from claims.disk import Disk
from rooms import checkouts
from rooms.models import Agent, Chat
from rooms.refused import Refused


class Place(NamedTuple):
    """A real path, and the working tree that it is in."""

    path: str
    checkout: str
    repository: str

    def covers(self, other: "Place") -> bool:
        """A worktree kept inside the main checkout is not part of it."""
        return covers(self.path, other.path) and not self._in_sibling_of(other)

    def overlaps(self, other: "Place") -> bool:
        return self.covers(other) or other.covers(self)

    def mirrors(self, other: "Place") -> bool:
        """Whether they are the same file in two worktrees, which will meet in a merge."""
        return self._in_sibling_of(other) and overlap(self._in_checkout(), other._in_checkout())

    def _in_sibling_of(self, other: "Place") -> bool:
        return self.repository == other.repository and self.checkout != other.checkout

    def _in_checkout(self) -> PurePath:
        return PurePath(self.path).relative_to(self.checkout)


def disk_of(chat: Chat | None) -> Disk:
    """Where this chat's files are. Apart from `resolve`, claims reach files and git through nothing else."""
    return Disk()


def place(path: Path, disk: Disk) -> Place:
    checkout = disk.checkout(path)
    return Place(str(path), str(checkout.root), str(checkout.repository))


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
