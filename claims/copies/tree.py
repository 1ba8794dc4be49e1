"""One agent's claimed files on the disk, and which of them differ from when they were last dealt with."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from claims import paths
from claims.claimed import ClaimedPaths, respelled
from claims.copies import git
from claims.paths import Place
from claims.shell.view import NOT_WORK
from rooms.home.config import config
from rooms.repositories import checkouts

# Of one claimed folder. Going through so many takes a fifth of a second, after each command.
MAX_FILES = 50_000


class Stamp(NamedTuple):
    """Enough to tell that a file has changed without reading it. No program can set `changed_ns` back."""

    size: int
    written_ns: int
    changed_ns: int
    inode: int


def stamp(path: str) -> Stamp | None:
    """None unless it is a file or a link."""
    try:
        found = os.lstat(path)
    except (OSError, ValueError):
        return None
    if not (stat.S_ISREG(found.st_mode) or stat.S_ISLNK(found.st_mode)):
        return None
    return Stamp(found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino)


class Tree:
    """Threads read it while the event loop changes it, so a collection is copied before it is gone through."""

    def __init__(self) -> None:
        self.places: dict[str, Place] = {}
        self.claimed = ClaimedPaths([])
        self.stamps: dict[str, Stamp] = {}
        # Files and folders that git ignores in a claimed folder. The folders are not entered.
        self.ignored: set[str] = set()
        self.too_large: set[str] = set()
        # The names that the last whole walk came across.
        self.size = 0

    def hold(self, places: Iterable[Place]) -> None:
        before, self.places = self.places, {place.path: place for place in places}
        self.claimed = ClaimedPaths(self.places)
        if before.keys() - self.places.keys():
            self.stamps = {
                path: known for path, known in self.stamps.items() if path in self.places or self.claimed.covers(path)
            }

    def covers(self, path: str) -> bool:
        if path in self.places:
            return True
        if not (around := self.claimed.covering(path)):
            return False
        claim = self.places.get(str(around[0]))
        return bool(claim and claim.covers(paths.place(Path(path), checkouts.locate(Path(path).parent))))

    def own(self, files: Iterable[str]) -> list[str]:
        """Those that it covers, spelled as their claims are. A file claimed as `New.py` may be made as `new.py`."""
        around = ((path, self.claimed.covering(path)) for path in files if self.covers(path))
        return [str(respelled(path, claims[-1])) for path, claims in around if claims]

    def learn_ignored(self, claimed: Iterable[str]) -> None:
        """Before the first walk of a claimed folder, since build output can be far larger than the rest."""
        for path in claimed:
            if (place := self.places.get(path)) and Path(path).is_dir():
                self.ignored = {each for each in self.ignored.copy() if not paths.covers(path, each)}
                self.ignored |= set(map(str, git.status(Path(place.checkout), [path]).ignored))

    def differing(self, files: Iterable[str]) -> list[str]:
        return [path for path in files if stamp(path) != self.stamps.get(path)]

    def all_differing(self) -> list[str]:
        names = list(self.names(list(self.places)))
        self.size = len(names)
        return self.differing({*names, *self.stamps.copy()})

    def names(self, claimed: Iterable[str]) -> Iterator[str]:
        for path in claimed:
            yield path
            if (place := self.places.get(path)) and path not in self.stamps and not os.path.islink(path):  # noqa: PTH114
                walk = self._beneath(place)
                yield from islice(walk, MAX_FILES)
                if any(walk):
                    self.too_large.add(path)

    def _beneath(self, claim: Place) -> Iterator[str]:
        folders, home = [claim.path], os.path.realpath(config().home)
        for folder in folders:
            entries = []
            with suppress(OSError), os.scandir(folder) as found:
                entries = [(entry.name, entry.path, entry.is_dir(follow_symlinks=False)) for entry in found]
            is_checkout = any(name == ".git" for name, _, _ in entries)
            if folder == home or (is_checkout and not self.covers(str(Path(folder, ".git")))):
                continue
            for name, path, is_folder in entries:
                if name not in NOT_WORK and not (is_folder and path in self.ignored):
                    if is_folder:
                        folders.append(path)
                    yield path
