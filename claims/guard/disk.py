"""Every look that the guard takes at files and at git. Nothing here changes either."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from rooms.repositories import checkouts, volumes
from rooms.repositories.git import Outcome, look, printed_by

GIT_TIMEOUT_S = 1.0  # A hook gives up after two seconds, and a late denial is no denial.
MAX_READ_BYTES = 16 << 20  # Enough for a patch of generated files, and read in a few milliseconds.

Stamp = tuple[int, int]  # A file's modification time and size.


class Disk:
    """The machine that this process runs on. What is missing or unreadable looks empty."""

    def __init__(self, patience: float | None = None) -> None:
        """With `patience`, all of its looks together get that many seconds."""
        self._deadline = None if patience is None else time.monotonic() + patience

    def is_late(self) -> bool:
        return self._deadline is not None and time.monotonic() > self._deadline

    def home(self) -> Path | None:
        return Path.home()

    def real(self, path: Path) -> Path:
        return volumes.real(path)

    def listed_name(self, folder: Path, name: str) -> str:
        return volumes.listed_name(str(folder), name)

    def exists(self, path: Path) -> bool:
        return os.path.lexists(path)

    def is_folder(self, path: Path) -> bool:
        return os.path.isdir(path)  # noqa: PTH112 - Path.is_dir raises on a name that is too long.

    def is_link(self, path: Path) -> bool:
        return os.path.islink(path)  # noqa: PTH114

    def entries(self, folder: Path | str) -> Iterator[tuple[str, bool]]:
        """Each name in the folder, and whether it is a folder itself rather than a file or a link."""
        try:
            with os.scandir(folder) as found:
                for entry in found:
                    yield entry.name, entry.is_dir(follow_symlinks=False)
        except OSError:
            return

    def text(self, path: Path) -> str:
        if not os.path.isfile(path):  # noqa: PTH113 - Opening a pipe would block.
            return ""
        try:
            with path.open(errors="replace", encoding="utf-8") as file:
                return file.read(MAX_READ_BYTES)
        except OSError:
            return ""

    def zipped(self, path: Path) -> list[str]:
        """The names in a zip archive."""
        with suppress(OSError, ValueError, NotImplementedError, BadZipFile):
            if path.is_file() and path.stat().st_size <= MAX_READ_BYTES:
                with ZipFile(path) as archive:
                    return archive.namelist()
        return []

    def stamp(self, path: str) -> Stamp | None:
        try:
            found = os.lstat(path)
        except OSError:
            return None
        return found.st_mtime_ns, found.st_size

    def checkout(self, path: Path) -> checkouts.Checkout:
        return checkouts.locate(path)

    def git(self, folder: Path, arguments: Sequence[str], given: str = "") -> str | None:
        return printed_by(folder, arguments, self._seconds_for_git(), given)

    def git_answer(self, folder: Path, arguments: Sequence[str]) -> Outcome:
        return look(folder, arguments, self._seconds_for_git())

    def _seconds_for_git(self) -> float:
        return GIT_TIMEOUT_S if self._deadline is None else self._deadline - time.monotonic()
