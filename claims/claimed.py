"""The claimed paths, indexed so that a question about one path costs the same however many there are."""

import os
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from pathlib import Path

from claims.paths import covers, key


class ClaimedPaths:
    def __init__(self, paths: Iterable[str | Path] = (), folding: int | None = None) -> None:
        """The index holds all that any volume takes for one name. Of those, `paths.covers` decides, by `folding`."""
        self._alike: dict[str, list[str]] = {}
        for path in dict.fromkeys(map(str, paths)):
            self._alike.setdefault(key(path), []).append(path)
        self._sorted, self._folding = sorted(self._alike), folding

    @classmethod
    def of(cls, paths: Iterable[str | Path]) -> "ClaimedPaths":
        return paths if isinstance(paths, cls) else cls(paths)

    def __iter__(self) -> Iterator[Path]:
        return (Path(path) for alike in self._alike.values() for path in alike)

    def __bool__(self) -> bool:
        return bool(self._alike)

    def __contains__(self, path: str | Path) -> bool:
        """Whether it is claimed by its own name."""
        return any(covers(claim, path, self._folding) for claim in self._alike.get(key(path), ()))

    def covering(self, path: str | Path) -> list[Path]:
        """The claims on the path and on the folders around it, innermost first."""
        folder, found = key(path), []
        while folder:
            if folder in self._alike:
                found += [Path(claim) for claim in self._alike[folder] if covers(claim, path, self._folding)]
            folder = folder[: folder.rfind(os.sep, 0, -1) + 1]
        return found

    def covers(self, path: str | Path) -> bool:
        return bool(self.covering(path))

    def within(self, folder: str | Path) -> Iterator[Path]:
        """The claims on the folder and beneath it, each beginning as the folder is spelled here."""
        start = key(folder)
        for index in range(bisect_left(self._sorted, start), len(self._sorted)):
            if not self._sorted[index].startswith(start):
                return
            for claim in self._alike[self._sorted[index]]:
                if covers(folder, claim, self._folding):
                    yield respelled(claim, folder)

    def touches(self, path: str | Path) -> bool:
        return self.covers(path) or any(self.within(path))

    def parts_of(self, folder: Path) -> Iterator[Path]:
        """What is claimed of a folder: all of it, or the claims beneath it."""
        return iter([folder]) if self.covers(folder) else self.within(folder)


def respelled(path: str, folder: str | Path) -> Path:
    """A path at or beneath a folder, with that folder's spelling of what they share."""
    if path.startswith(str(folder)):
        return Path(path)
    return Path(folder, *Path(path).parts[len(Path(folder).parts) :])
