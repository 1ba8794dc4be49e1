"""Paths as claims compare and show them."""

import os
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, NamedTuple

from rooms.home import limits
from rooms.home.refused import Refused
from rooms.repositories.checkouts import Checkout, check_path, has_worktrees
from rooms.repositories.resources import is_resource
from rooms.repositories.volumes import Folding, folded, folding_at

if TYPE_CHECKING:
    from rooms.members.callers import Caller
    from rooms.models import Agent

# Enough to tell nearly all paths apart. A query has a key for each folder above each path, so they must stay small.
KEY_BYTES = 500


class Place(NamedTuple):
    """A real path and the working tree that it is in, or a resource, which is in none."""

    path: str
    checkout: str
    repository: str
    origin: str = ""
    machine: str = ""
    # Of a place that is claimed: how its volume compares names. The server cannot ask another machine's later.
    folding: int = Folding.NONE

    def covers(self, other: "Place") -> bool:
        """A worktree kept inside the main checkout is not part of it."""
        is_inside = self.machine == other.machine and covers(self.path, other.path, self.folding)
        return is_inside and not self._in_sibling_of(other)

    def overlaps(self, other: "Place") -> bool:
        return self.covers(other) or other.covers(self)

    def mirrors(self, other: "Place") -> bool:
        """Whether they are the same file in two worktrees or clones, which will meet in a merge."""
        return self._in_sibling_of(other) and overlap(self.in_checkout, other.in_checkout, self.folding | other.folding)

    def down_to(self, depth: int) -> "Place":
        """Itself, or the folder around it that is so many levels into its working tree."""
        kept = self.checkout.count(os.sep) + depth + 1
        return self._replace(path=os.sep.join(self.path.split(os.sep, kept)[:kept]))  # noqa: PTH118

    def _in_sibling_of(self, other: "Place") -> bool:
        are_clones = bool(self.origin) and self.origin == other.origin

        def is_same(own: str, others: str) -> bool:
            return self.machine == other.machine and key(own, self.folding) == key(others, self.folding)

        related = are_clones or is_same(self.repository, other.repository)
        return related and not is_same(self.checkout, other.checkout)

    @property
    def in_checkout(self) -> str:
        """Its path as if its working tree were the root."""
        return self.path[len(self.checkout.rstrip(os.sep)) :]


def place(path: Path, checkout: Checkout) -> Place:
    return Place(str(path), str(checkout.root), str(checkout.repository), checkout.origin, checkout.machine)


def locate(path: Path, caller: "Caller") -> Place:
    if is_resource(str(path)):
        return Place(str(path), "", "", machine=caller.locator.machine)
    return place(path, caller.locator.locate(path))._replace(folding=caller.locator.folding_at(path))


def resolve(written: Sequence[str], agent: "Agent", caller: "Caller") -> list[Path]:
    """The real paths and the resources that a caller means. It reads the disk."""
    meant: list[str] = []
    start, locator = start_of(agent), caller.locator
    # In the same checkout, a chat that works in a subfolder may mean a path from there.
    cwd = caller.cwd if start and covers(start, caller.cwd, Folding.NONE if agent.machine else None) else ""
    if sum(map(len, written)) > limits.PATHS_LENGTH:
        raise Refused(f"paths may have {limits.PATHS_LENGTH:,} characters in all. Name a folder to cover many.")
    for each in written:
        meant += locator.meant(each, start, cwd)
        if len(meant) > limits.PAGE:
            raise Refused(f"paths must name from 1 to {limits.PAGE} files or folders. Name a folder to cover many.")
    if not agent.checkout and any(map(_is_relative, meant)):
        _refuse_if_any_worktree_could_be_meant(agent)
    real = list(dict.fromkeys(Path(path) if is_resource(path) else locator.real_path(path, start) for path in meant))
    for path in real:
        check_path(str(path))
    if len({folder for path in real for folder in accumulate(path.parent.parts)}) > limits.CLAIMED_FOLDERS:
        raise Refused(f"paths may go through {limits.CLAIMED_FOLDERS:,} different folders. Name one to cover many.")
    return real


def _is_relative(path: str) -> bool:
    return not (os.path.isabs(path) or path.startswith("~") or is_resource(path))  # noqa: PTH117


def _refuse_if_any_worktree_could_be_meant(agent: "Agent") -> None:
    if not agent.machine and agent.room.repository and has_worktrees(Path(agent.room.repository)):
        raise Refused(
            f"your folder is not known, and {agent.room.label} has several worktrees. "
            "Give absolute paths, or the path of your worktree as `room`."
        )


def start_of(agent: "Agent") -> str:
    """Where the agent's relative paths begin."""
    return agent.checkout or ("" if agent.machine else agent.room.folder)


def covers(claimed: str | PurePath, path: str | PurePath, folding: int | None = None) -> bool:
    """Without a `folding`, this machine's volume is asked, in the rare case that only their spelling differs."""

    def under(folding: int) -> bool:
        return key(path, folding).startswith(key(claimed, folding))

    if folding is not None:
        return under(folding)
    return under(Folding.NONE) or (under(Folding.ALL) and under(folding_at(str(claimed))))


def overlap(one: str | PurePath, other: str | PurePath, folding: int | None = None) -> bool:
    return covers(one, other, folding) or covers(other, one, folding)


def shown(path: str | PurePath, start: str) -> str:
    """Relative where that is shorter, and always on one line."""
    inside = start and PurePath(path).is_relative_to(start) and PurePath(path) != PurePath(start)
    text = str(PurePath(path).relative_to(start) if inside else path)
    return text if text.isprintable() else repr(text)


def index_key(path: str) -> bytes:
    """What the database finds a path by. It ignores case on every volume, so what it finds is then compared."""
    return key(path).encode(errors="replace")[:KEY_BYTES]


def key(path: str | PurePath, folding: int = Folding.ALL) -> str:
    """A path as it is compared. With a slash at the end, a folder is a prefix of what it holds and of no namesake."""
    return folded(str(path).rstrip(os.sep) + os.sep, folding)
