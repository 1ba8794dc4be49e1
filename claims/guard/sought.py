"""The claimed files that an editing tool may come upon when it searches for a path that does not exist."""

from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from claims.claimed import ClaimedPaths
from claims.guard.disk import Disk

# In each claimed folder, nearest first. Gemini CLI gives up after 50 in all, but does not count those that git ignores.
MAX_FOLDERS = 500


def among(written: Iterable[str], start: Path, claimed: Iterable[Path], disk: Disk) -> Iterator[Path]:
    missing = [path for path in written if not (Path(path).is_absolute() or disk.exists(start / path))]
    for top in ClaimedPaths.of(claimed).parts_of(start) if missing else ():
        for file in _files_in(top, disk):
            if any(file.name == Path(path).name and file.as_posix().endswith(path) for path in missing):
                yield file


def _files_in(top: Path, disk: Disk) -> Iterator[Path]:
    if not disk.is_folder(top):
        yield from [top] * disk.exists(top)
        return
    folders = deque([top])
    for _ in range(MAX_FOLDERS):
        if not folders or disk.is_late():
            return
        for name, is_folder in disk.entries(folder := folders.popleft()):
            if is_folder:
                folders.append(folder / name)
            else:
                yield folder / name
