"""Telling a repository from every other, wherever it is moved to, without writing to it.

Its path passes to the next repository there, its inode to the next new folder, and its commits to every clone.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

# Git makes these with the repository and seldom touches them again. One that has kept its time is enough.
OLD_FILES = ("description", "hooks", "info/exclude", "objects/info", "refs/tags")
WHOLE_SECOND = "0" * 9


class Birthmark(NamedTuple):
    device: str
    inode: str
    # Each is `modified:changed`. A move keeps both, a careful copy the first, and a clone or a new repository neither.
    times: list[str]

    @classmethod
    def parse(cls, text: str) -> "Birthmark":
        device, inode, *times = text.split(" ") if " " in text else ("", "")
        return cls(device, inode, times)

    def is_same_or_copy(self, other: "Birthmark") -> bool:
        return any(map(_is_same_time, self.times, other.times))

    def is_same(self, other: "Birthmark") -> bool:
        """A device's number can change at each boot, and a deleted folder's inode can pass to a copy of it."""
        return self.inode == other.inode and any(filter(None, set(self.times) & set(other.times)))


def of(repository: Path | str) -> str:
    """Empty where there is no repository."""
    try:
        folder = os.stat(repository)  # noqa: PTH116 - it runs at every call, and a Path costs more than the look
    except OSError:
        return ""
    return " ".join([str(folder.st_dev), str(folder.st_ino), *(_time_of(f"{repository}/{name}") for name in OLD_FILES)])


def _time_of(file: str) -> str:
    with suppress(OSError):
        found = os.stat(file)  # noqa: PTH116
        return f"{found.st_mtime_ns}:{found.st_ctime_ns}"
    return ""


def _is_same_time(one: str, other: str) -> bool:
    """What was restored from a tar file has lost the fraction."""
    one, other = one.partition(":")[0], other.partition(":")[0]
    return bool(one and other) and (one == other or one[:-9] + WHOLE_SECOND == other)
