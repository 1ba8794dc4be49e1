"""The check made before anything is written to a client's Unix socket."""

import os
import stat
from pathlib import Path


def own_socket(path: Path) -> Path:
    """The real path of a socket that belongs to this user. Anything else raises OSError.

    The clients put their sockets under /tmp, where another user could have got there first.
    """
    if not hasattr(os, "getuid"):
        raise OSError(f"{path} cannot be reached: this system has no Unix sockets")
    real = path.resolve()
    found = real.stat()
    if not stat.S_ISSOCK(found.st_mode):
        raise PermissionError(f"{real} is not a socket")
    if found.st_uid != os.getuid():
        raise PermissionError(f"{real} belongs to another user")
    return real
