"""Writing files so that a crash or a power cut never leaves half of one."""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

# Windows cannot replace a file that any program has open. A reader or a virus scanner soon lets go.
IN_USE_S = 2


def sync(descriptor: int) -> None:
    """On macOS, `fsync` leaves the data in the drive's cache, which may write it after the rename that follows."""
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):  # Network volumes do not offer it.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


@contextmanager
def replacing(file: Path, mode: int = 0o600) -> Iterator[BinaryIO]:
    """What is written takes the file's name only once all of it is on the disk."""
    descriptor, name = tempfile.mkstemp(dir=file.parent, prefix=f".{file.name}.")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as stream:
            yield stream
            stream.flush()
            sync(descriptor)
        draft.chmod(mode)
        replace(draft, file)
    finally:
        draft.unlink(missing_ok=True)


def replace(draft: Path, file: Path) -> None:
    deadline = time.monotonic() + IN_USE_S
    while sys.platform == "win32" and time.monotonic() < deadline:
        with suppress(PermissionError):
            draft.replace(file)
            return
        time.sleep(0.02)
    draft.replace(file)


def sync_names(*folders: Path) -> None:
    """`fsync` on a file does not cover its name, which is kept in its folder."""
    for folder in folders if sys.platform != "win32" else ():
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            sync(descriptor)
        finally:
            os.close(descriptor)
