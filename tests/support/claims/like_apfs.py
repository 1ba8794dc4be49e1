"""A stand-in for APFS: `like_apfs.py FOLDER MOUNT [any-case]` shows a folder through FUSE.

As on a Mac, a name keeps the spelling that it was made with, and is found by either form of its accents.
Debian's Python runs it, with python3-fusepy.
"""

import os
import sys
import unicodedata
from pathlib import Path

from fusepy import FUSE, Operations

FOLDER, MOUNT, *ANY_CASE = sys.argv[1:]
TIMES = ("st_atime", "st_mtime", "st_ctime")


def compared(name):
    return unicodedata.normalize("NFD", name.lower() if ANY_CASE else name)


def stored(path):
    found = Path(FOLDER)
    for name in filter(None, path.split("/")):
        there = [each.name for each in found.iterdir()] if found.is_dir() else []
        found /= next((each for each in there if compared(each) == compared(name)), name)
    return found


class Volume(Operations):
    use_ns = True

    def getattr(self, path, handle=None):
        found = os.lstat(stored(path))
        facts = {name: getattr(found, name) for name in ("st_mode", "st_ino", "st_nlink", "st_size", "st_uid")}
        return facts | {name: getattr(found, f"{name}_ns") for name in TIMES}

    def readdir(self, path, handle):
        return [".", "..", *(each.name for each in stored(path).iterdir())]

    def mkdir(self, path, mode):
        stored(path).mkdir(mode)

    def rmdir(self, path):
        stored(path).rmdir()

    def unlink(self, path):
        stored(path).unlink()

    def rename(self, old, new):
        stored(old).rename(stored(new))

    def chmod(self, path, mode):
        stored(path).chmod(mode)

    def truncate(self, path, length, handle=None):
        os.truncate(stored(path), length)

    def create(self, path, mode):
        return os.open(stored(path), os.O_RDWR | os.O_CREAT, mode)

    def open(self, path, flags):
        return os.open(stored(path), flags)

    def read(self, path, size, offset, handle):
        return os.pread(handle, size, offset)

    def write(self, path, data, offset, handle):
        return os.pwrite(handle, data, offset)

    def release(self, path, handle):
        os.close(handle)


# The kernel would remember each spelling as a file of its own.
FUSE(Volume(), MOUNT, foreground=True, nothreads=True, use_ino=True, entry_timeout=0, attr_timeout=0)
