"""The part of the disk that matters to one reading, and the limit on that reading's cost."""

import time
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from claims.disk import Disk

# Hundreds of times what a usual command takes. It is processor time, so a busy machine gives the same verdicts.
BUDGET_S = 0.25
# A folder of these is never anybody's work, and can be larger than all the rest.
NOT_WORK = frozenset(
    {".git", "node_modules", ".venv", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".DS_Store"}
)
MAX_WORD = 1024  # Resolving a path and compiling a glob take quadratic time, and cannot be interrupted.


class TooMuch(Exception):
    """The command is too long, too deep or too wide to be read in time."""


def fits(name: str, pattern: str) -> bool:
    return len(pattern) <= MAX_WORD and fnmatchcase(name, pattern)


class View:
    def __init__(self, disk: Disk, claimed: Iterable[Path]) -> None:
        self.disk = disk
        self.claimed = list(claimed)
        self.deadline = time.thread_time() + BUDGET_S

    def out_of_time(self) -> bool:
        return time.thread_time() > self.deadline

    def spend(self) -> None:
        if self.out_of_time():
            raise TooMuch

    def is_litter(self, path: Path) -> bool:
        """In a cache or the like, which a claim on the folder around it is not meant to cover."""
        if NOT_WORK.isdisjoint(path.parts):
            return False
        inner = [path.relative_to(claimed) for claimed in self.claimed if path.is_relative_to(claimed)]
        return not any(NOT_WORK.isdisjoint(each.parts) for each in inner)

    def claimed_under(self, folder: Path) -> Iterator[Path]:
        """The claimed files and folders at or beneath a real path, as far as they exist."""
        for claimed in self.claimed:
            if folder.is_relative_to(claimed):
                yield from self.tree(folder)
            elif claimed.is_relative_to(folder):
                yield from self.tree(claimed)

    def tree(self, top: Path) -> Iterator[Path]:
        if self.disk.exists(top):
            yield top
            yield from self._beneath(top)

    def _beneath(self, folder: Path) -> Iterator[Path]:
        for name, is_folder in self.disk.entries(folder):
            self.spend()
            if name not in NOT_WORK:
                yield folder / name
                if is_folder:
                    yield from self._beneath(folder / name)

    def names_matching(self, folder: Path, pattern: str) -> list[str]:
        """As in the shell, a name with a leading dot is matched only by a pattern with one."""
        names = []
        for name, _ in self.disk.entries(folder):
            self.spend()
            if fits(name, pattern) and (pattern.startswith(".") or not name.startswith(".")):
                names.append(name)
        return sorted(names)
