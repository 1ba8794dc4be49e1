"""The bytes of the kept copies: one private file in the home for each distinct content."""

import hashlib
import os
import stat
import tempfile
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rooms.home.config import config
from rooms.storage import disk

# Far above any source file, and still copied in a moment.
MAX_FILE_BYTES = 20 << 20
# A content is stored just before its row is, and must not be taken for a leftover meanwhile.
GRACE_S = 60
# A name may have become a link or a pipe since it was looked at.
_READING = os.O_RDONLY | sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


class NotKept(Exception):
    """Its text says why, as a clause: "it is over 20 MiB"."""


class Content(NamedTuple):
    """A file's bytes, or a link's target, with its `st_mode`."""

    data: bytes
    mode: int

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


def folder() -> Path:
    return config().home / "copies"


def read(path: str) -> Content | None:
    """None if no file or link has that name."""
    try:
        mode = os.lstat(path).st_mode
        if stat.S_ISLNK(mode):
            return Content(os.readlink(os.fsencode(path)), mode)  # noqa: PTH115 - A Path would tidy the target.
        if not stat.S_ISREG(mode):
            return None
        with os.fdopen(os.open(path, _READING), "rb") as file:
            size = os.fstat(file.fileno()).st_size
            if size > MAX_FILE_BYTES:
                raise NotKept(f"it is over {MAX_FILE_BYTES >> 20} MiB")
            return Content(file.read(size), mode)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise NotKept(f"it cannot be read ({error.strerror})") from None


def put(content: Content) -> None:
    file = folder() / content.digest
    try:
        if file.exists() and file.stat().st_size == len(content.data):
            file.touch()
        else:
            folder().mkdir(mode=0o700, exist_ok=True)
            write(file, Content(content.data, stat.S_IFREG | 0o600))
    except OSError as error:
        raise NotKept(f"the home cannot be written to ({error.strerror})") from None


def get(digest: str, mode: int) -> Content | None:
    """None if it is missing or damaged."""
    with suppress(OSError):
        if (content := Content((folder() / digest).read_bytes(), mode)).digest == digest:
            return content
    return None


def write(path: Path, content: Content) -> None:
    """Whole or not at all. A link that has the name is replaced, and never written through."""
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=".meat-proxy-")
    draft = Path(name)
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(content.data)
        if stat.S_ISLNK(content.mode):
            draft.unlink()
            draft.symlink_to(os.fsdecode(content.data))
        else:
            draft.chmod(stat.S_IMODE(content.mode))
        disk.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def remove_all_but(digests: Collection[str]) -> None:
    for file in folder().glob("*"):
        with suppress(OSError):
            if file.name not in digests and time.time() - file.stat().st_mtime >= GRACE_S:
                file.unlink()
