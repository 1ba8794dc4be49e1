"""Paths as claims compare and show them."""

import os
import sys
import unicodedata
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from itertools import accumulate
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
        return self._in_sibling_of(other) and overlap(self.in_checkout, other.in_checkout)

    def _in_sibling_of(self, other: "Place") -> bool:
        are_clones = bool(self.origin) and self.origin == other.origin
        related = are_clones or (self.machine, self.repository) == (other.machine, other.repository)
        return related and (self.machine, self.checkout) != (other.machine, other.checkout)

    @property
    def in_checkout(self) -> str:
        """Its path as if its working tree were the root."""
        return self.path[len(self.checkout.rstrip(os.sep)) :]


class PathSet(Collection[Path]):
    """Real paths of one machine, such as those that other chats have claimed. No lookup goes through them all."""

    def __init__(self, found: Iterable[str | PurePath] = ()) -> None:
        self._by_key = {_key(path): str(path) for path in found}
        self._keys = sorted(self._by_key)

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[Path]:
        return map(Path, self._by_key.values())

    def __contains__(self, path: object) -> bool:
        return isinstance(path, str | PurePath) and _key(path) in self._by_key

    def as_text(self) -> list[str]:
        return list(self._by_key.values())

    def covering(self, path: str | PurePath) -> list[Path]:
        """The path itself and the folders above it, as far as they are in the set. The outermost comes first."""
        return [Path(self._by_key[key]) for key in keys_down_to(_key(path)) if key in self._by_key]

    def covers(self, path: str | PurePath) -> bool:
        return not self._by_key.keys().isdisjoint(keys_down_to(_key(path)))

    def within(self, folder: str | PurePath) -> list[Path]:
        """The folder itself and what is beneath it, as far as they are in the set."""
        return [Path(self._by_key[self._keys[index]]) for index in self._span(folder)]

    def overlapping(self, path: str | PurePath) -> list[Path]:
        return list(dict.fromkeys([*self.covering(path), *self.within(path)]))

    def overlaps(self, path: str | PurePath) -> bool:
        return bool(self._span(path)) or self.covers(path)

    def _span(self, folder: str | PurePath) -> range:
        key = _key(folder)
        return range(bisect_left(self._keys, key), bisect_left(self._keys, key_after(key)))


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
    return _key(path).startswith(_key(claimed))


def overlap(one: str | PurePath, other: str | PurePath) -> bool:
    return covers(one, other) or covers(other, one)


def shown(path: str | PurePath, start: str) -> str:
    """Relative where that is shorter, and always on one line."""
    inside = start and PurePath(path).is_relative_to(start) and PurePath(path) != PurePath(start)
    text = str(PurePath(path).relative_to(start) if inside else path)
    return text if text.isprintable() else repr(text)


def keys_down_to(key: str) -> list[str]:
    """The keys of the folders above a path, and then its own."""
    return list(accumulate(f"{name}/" for name in key.split("/")[:-1]))


def key_after(key: str) -> str:
    """In sorted order, all that is in a folder lies between the folder's key and this."""
    return key[:-1] + chr(ord("/") + 1)


def folded(path: str | PurePath) -> str:
    """The key of a path on a disk that takes every spelling of a name for the same file."""
    return _with_slash(unicodedata.normalize("NFC", str(path)).casefold())


def _key(path: str | PurePath) -> str:
    """A path as it is compared. The usual disks of macOS and Windows ignore case and how accents are written."""
    return folded(path) if sys.platform in ("darwin", "win32") else _with_slash(str(path))


def _with_slash(path: str) -> str:
    """So that a folder is a prefix of what it holds, and not of its namesakes."""
    return path.replace(os.sep, "/").rstrip("/") + "/"
