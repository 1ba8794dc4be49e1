"""Every look that the guard takes at files and at git. Nothing here changes either."""

import os
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from rooms.repositories import checkouts

GIT_TIMEOUT_S = 1.0  # A hook gives up after two seconds, and a late denial is no denial.
MAX_READ_BYTES = 16 << 20  # Enough for a patch of generated files, and read in a few milliseconds.
TOO_SLOW = "git did not answer in time"

Stamp = tuple[int, int]  # A file's modification time and size.


class NoAnswer(Exception):
    """Git could not be asked. The text says why."""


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
        return Path(os.path.realpath(path))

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

    def stamp(self, path: str) -> Stamp | None:
        try:
            found = os.lstat(path)
        except OSError:
            return None
        return found.st_mtime_ns, found.st_size

    def checkout(self, path: Path) -> checkouts.Checkout:
        return checkouts.locate(path)

    def git(
        self, folder: Path, arguments: Sequence[str], timeout: float = GIT_TIMEOUT_S, given: str = ""
    ) -> str | None:
        """What a read-only git command prints, or None if it fails."""
        try:
            printed, failure = self.git_answer(folder, arguments, timeout, given)
        except NoAnswer:
            return None
        return None if failure else printed

    def git_answer(
        self, folder: Path, arguments: Sequence[str], timeout: float = GIT_TIMEOUT_S, given: str = ""
    ) -> tuple[str, str]:
        """What it prints, and why it failed if it did. It takes no lock, so nobody's git has to wait."""
        command = ["git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", str(folder), *arguments]
        environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        patience = timeout if self._deadline is None else self._deadline - time.monotonic()
        if patience <= 0:
            raise NoAnswer(TOO_SLOW)
        try:
            done = subprocess.run(
                command,
                env=environment | {"LC_ALL": "C"},
                input=os.fsencode(given),
                capture_output=True,
                timeout=patience,
            )
        except subprocess.TimeoutExpired:
            raise NoAnswer(TOO_SLOW) from None
        except (OSError, ValueError) as error:
            raise NoAnswer(f"git could not be run ({error})") from None
        if done.returncode == 0:
            return os.fsdecode(done.stdout), ""
        complaint = done.stderr.decode(errors="replace").partition("\n")[0][:200]
        return "", f"git failed ({complaint or done.returncode})"
