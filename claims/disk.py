"""Every look that the guard takes at files and at git. Nothing here changes either."""

import os
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from rooms.repositories import checkouts

GIT_TIMEOUT_S = 1.0  # A hook gives up after two seconds, and a late denial is no denial.
MAX_READ_BYTES = 1 << 20  # Enough for any patch or source file that a person would review.

Stamp = tuple[int, int]  # A file's modification time and size.


class Disk:
    """The machine that this process runs on. What is missing or unreadable looks empty."""

    def home(self) -> Path | None:
        return Path.home()

    def real(self, path: Path) -> Path:
        return Path(os.path.realpath(path))

    def exists(self, path: Path) -> bool:
        return os.path.lexists(path)

    def is_folder(self, path: Path) -> bool:
        return os.path.isdir(path)  # noqa: PTH112 - Path.is_dir raises on a name that is too long.

    def entries(self, folder: Path) -> Iterator[tuple[str, bool]]:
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

    def stamp(self, path: str) -> Stamp | None:
        try:
            found = os.lstat(path)
        except OSError:
            return None
        return found.st_mtime_ns, found.st_size

    def checkout(self, path: Path) -> checkouts.Checkout:
        return checkouts.locate(path)

    def git(self, folder: Path, arguments: Sequence[str], timeout: float = GIT_TIMEOUT_S) -> str | None:
        """What a read-only git command prints, or None if it fails. It takes no lock, so nobody's git has to wait."""
        command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", str(folder), *arguments]
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        try:
            done = subprocess.run(
                command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout
            )
        except (OSError, subprocess.TimeoutExpired):
            return None
        return os.fsdecode(done.stdout) if done.returncode == 0 else None
