"""The state of claimed files before a call, to be compared with their state after it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from claims.disk import Disk, Stamp
from claims.paths import Place
from claims.shell.view import NOT_WORK

# Looking at this many takes a few milliseconds, and it is done twice for each call that might write.
MAX_FILES = 500


@dataclass
class Snapshot:
    claimed: list[str]
    disk: Disk
    stamps: dict[str, Stamp | None]

    @classmethod
    def take(cls, places: list[Place], disk: Disk) -> "Snapshot":
        claimed = [place.path for place in places]
        return cls(claimed, disk, {file: disk.stamp(file) for file in islice(_files(claimed, disk), MAX_FILES)})

    def changed(self) -> list[Path]:
        """What was written, made or deleted since. Build output in a claimed folder is nobody's work."""
        files = [file for file, stamp in self.stamps.items() if self.disk.stamp(file) != stamp]
        if len(self.stamps) < MAX_FILES:
            files += [file for file in islice(_files(self.claimed, self.disk), MAX_FILES) if file not in self.stamps]
        for folder in self.claimed:
            if inside := [file for file in files if file.startswith(f"{folder}/")]:
                ignored = self.disk.git(Path(folder), ["-c", "core.quotePath=false", "check-ignore", "--", *inside])
                files = sorted(set(files) - set((ignored or "").splitlines()))
        return [Path(file) for file in files]


def _files(claimed: list[str], disk: Disk) -> Iterator[str]:
    """Files claimed by name come first, so that a large folder cannot crowd them out."""
    folders = [path for path in claimed if disk.is_folder(Path(path))]
    yield from (path for path in claimed if path not in folders)
    for folder in folders:
        for name, is_folder in disk.entries(Path(folder)):
            if is_folder and name not in NOT_WORK:
                folders.append(f"{folder}/{name}")
            elif name not in NOT_WORK:
                yield f"{folder}/{name}"
