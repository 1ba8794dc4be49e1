"""The claimed paths, indexed so that a question about one path costs the same however many there are."""

import os
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from pathlib import Path

from claims.paths import key


class ClaimedPaths:
    def __init__(self, paths: Iterable[str | Path] = ()) -> None:
        self._spelled = {key(path): path for path in paths}
        self._sorted = sorted(self._spelled)

    @classmethod
    def of(cls, paths: Iterable[str | Path]) -> "ClaimedPaths":
        return paths if isinstance(paths, cls) else cls(paths)

    def __iter__(self) -> Iterator[Path]:
        return map(Path, self._spelled.values())

    def __len__(self) -> int:
        return len(self._spelled)

    def __contains__(self, path: str | Path) -> bool:
        """Whether it is claimed by its own name."""
        return key(path) in self._spelled

    def covering(self, path: str | Path) -> list[Path]:
        """The claims on the path and on the folders around it, innermost first."""
        folder, found = key(path), []
        while folder:
            if folder in self._spelled:
                found.append(Path(self._spelled[folder]))
            folder = folder[: folder.rfind(os.sep, 0, -1) + 1]
        return found

    def covers(self, path: str | Path) -> bool:
        return bool(self.covering(path))

    def within(self, folder: str | Path) -> Iterator[Path]:
        """The claims on the folder and beneath it."""
        start = key(folder)
        for index in range(bisect_left(self._sorted, start), len(self._sorted)):
            if not self._sorted[index].startswith(start):
                return
            yield Path(self._spelled[self._sorted[index]])

    def touches(self, path: str | Path) -> bool:
        return self.covers(path) or any(self.within(path))

    def parts_of(self, folder: Path) -> Iterator[Path]:
        """What is claimed of a folder: all of it, or the claims beneath it."""
        return iter([folder]) if self.covers(folder) else self.within(folder)
