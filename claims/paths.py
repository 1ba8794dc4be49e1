"""Paths as claims compare and show them."""

import sys
import unicodedata
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, NamedTuple

from rooms.refused import Refused
from rooms.repositories.checkouts import Checkout
from rooms.repositories.locators import Locator

if TYPE_CHECKING:
    from rooms.models import Agent


class Place(NamedTuple):
    """A real path, and the working tree that it is in."""

    path: str
    checkout: str
    repository: str
    origin: str = ""
    machine: str = ""

    def covers(self, other: "Place") -> bool:
        """A worktree kept inside the main checkout is not part of it."""
        return self.machine == other.machine and covers(self.path, other.path) and not self._in_sibling_of(other)

    def overlaps(self, other: "Place") -> bool:
        return self.covers(other) or other.covers(self)

    def mirrors(self, other: "Place") -> bool:
        """Whether they are the same file in two worktrees or clones, which will meet in a merge."""
        return self._in_sibling_of(other) and overlap(self._in_checkout(), other._in_checkout())

    def _in_sibling_of(self, other: "Place") -> bool:
        are_clones = bool(self.origin) and self.origin == other.origin
        related = are_clones or (self.machine, self.repository) == (other.machine, other.repository)
        return related and (self.machine, self.checkout) != (other.machine, other.checkout)

    def _in_checkout(self) -> PurePath:
        return PurePath(self.path).relative_to(self.checkout)


def place(path: Path, checkout: Checkout) -> Place:
    return Place(str(path), str(checkout.root), str(checkout.repository), checkout.origin, checkout.machine)


def resolve(written: str, start: str, locator: Locator) -> Path:
    if not written.strip():
        raise Refused("a path is empty. Name a file or a folder.")
    return locator.real_path(written.strip(), start)


def start_of(agent: "Agent") -> str:
    """Where the agent's relative paths begin."""
    return agent.checkout or ("" if agent.machine else agent.room.folder)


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
