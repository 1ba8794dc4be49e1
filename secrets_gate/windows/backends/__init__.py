"""One module for each way to open a window, with the two functions of `contract.Backend`."""

import re
import socket
import sys
from collections.abc import Mapping
from pathlib import Path


def display_obstacle(environ: Mapping[str, str]) -> str | None:
    """Asked beforehand, because a dialog without a display exits just as a cancelled one does."""
    if sys.platform in ("darwin", "win32"):
        return None
    wayland, x11 = environ.get("WAYLAND_DISPLAY"), environ.get("DISPLAY")
    if wayland and _listens(str(Path(environ.get("XDG_RUNTIME_DIR", "/"), wayland))):
        return None
    if not x11:
        return f"the display {wayland} does not answer" if wayland else "there is no display"
    local = re.fullmatch(r"(?:unix)?:(\d+)(?:\.\d+)?", x11)
    if local and not any(_listens(f"{abstract}/tmp/.X11-unix/X{local[1]}") for abstract in ("", "\0")):
        return f"the display {x11} does not answer"
    return None


def _listens(path: str) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(1)
        try:
            probe.connect(path)
        except OSError:
            return False
    return True
