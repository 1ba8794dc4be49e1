"""The part of the disk that matters to one reading, and the limit on that reading's cost."""

import fnmatch
import os
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from claims.claimed import ClaimedPaths
from claims.guard import ignored
from claims.guard.disk import Disk
from rooms.repositories import windows_paths

# Hundreds of times what a usual command takes. It is processor time, so a busy machine gives the same verdicts.
BUDGET_S = 0.3
# A folder of these is never anybody's work, and can be larger than all the rest.
NOT_WORK = frozenset(
    {".git", "node_modules", ".venv", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".DS_Store"}
)
MAX_WORD = 1024  # Resolving a path and compiling a glob take quadratic time, and cannot be interrupted.
STEPS_PER_CHECK = 16  # Reading the clock costs more than most steps do.


class TooMuch(Exception):
    """The command is too long, too deep or too wide to be read in time."""


def fits(name: str, pattern: str) -> bool:
    return len(pattern) <= MAX_WORD and fnmatch.fnmatchcase(name, pattern)


class View:
    def __init__(self, disk: Disk, claimed: ClaimedPaths) -> None:
        self.disk, self.claimed = disk, claimed
        self.real_folder, self.git = cache(disk.real), cache(disk.git_answer)
        self._deadline, self._steps = time.thread_time() + BUDGET_S, 0

    def spend(self, steps: int = 1) -> None:
        self._steps += steps
        if self._steps >= STEPS_PER_CHECK:
            self._steps = 0
            if time.thread_time() > self._deadline or self.disk.is_late():
                raise TooMuch

    def at(self, word: str, cwd: Path | None) -> Path | None:
        """Where a word leads, by its text alone. None if it is relative and the folder is not known."""
        path = Path(windows_paths.native(word))
        return cwd / path if cwd else path if path.root else None

    def real(self, path: Path, *, follow: bool) -> Path:
        self.spend(STEPS_PER_CHECK)
        if path.name in ("", "..") or (follow and self.disk.is_link(path)):
            return self.disk.real(path)
        folder = self.real_folder(path.parent)
        return folder / self.disk.listed_name(folder, path.name)

    def is_in_cache(self, path: Path) -> bool:
        """In a cache or the like, which a claim on the folder around it is not meant to cover."""
        if NOT_WORK.isdisjoint(path.parts):
            return False
        return not any(NOT_WORK.isdisjoint(path.parts[len(claim.parts) :]) for claim in self.claimed.covering(path))

    def claimed_under(self, folder: Path) -> Iterator[tuple[str, bool]]:
        """The claimed work at or beneath a real path, as far as it exists, and whether each is a folder."""
        around = [folder] if self.claimed.covers(folder) and folder not in self.claimed else []
        skipped = None
        for top in (*around, *self.claimed.within(folder)):
            self.spend()
            if self.disk.is_folder(top):
                yield str(top), True
                skipped = ignored.under(folder, self.disk) if skipped is None else skipped
                yield from self._beneath(str(top), skipped)
            elif self.disk.exists(top):
                yield str(top), False

    def _beneath(self, folder: str, skipped: set[str]) -> Iterator[tuple[str, bool]]:
        for name, is_folder in self.disk.entries(folder):
            self.spend()
            if name not in NOT_WORK and (path := folder + os.sep + name) not in skipped:
                yield path, is_folder
                if is_folder:
                    yield from self._beneath(path, skipped)

    def names_matching(self, folder: Path, pattern: str, *, dotted: bool = False) -> list[str]:
        """As in the shell, a name with a leading dot is matched only by a pattern with one, unless `dotted`."""
        names = []
        for name, _ in self.disk.entries(folder):
            self.spend()
            if fits(name, pattern) and (dotted or pattern.startswith(".") or not name.startswith(".")):
                names.append(name)
        return sorted(names)
