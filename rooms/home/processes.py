"""Looking at this machine's processes, in ways that also hold on macOS."""

import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress

import psutil

# On macOS psutil also raises the last three, for a process that is ending or belongs to the system.
UNREADABLE = (psutil.Error, OSError, RuntimeError, SystemError)
PS_S = 5  # It answers in milliseconds.
# No uptime is this long, and no date since 2001 this short.
EPOCH_FLOOR_S = 1e9


def started_at(pid: int) -> float | None:
    """A mark of when the process began, which setting the clock does not change. None if it is gone."""
    try:
        process = psutil.Process(pid)
        return None if process.status() == psutil.STATUS_ZOMBIE else _start_as_recorded(process)
    except (*UNREADABLE, OverflowError, ValueError):
        return None


def is_running(pid: int, started: float) -> bool:
    if (found := started_at(pid)) is None:
        return False
    if started < EPOCH_FLOOR_S < found:  # A mark stored by 0.1.0 counts from boot on every system.
        found -= psutil.boot_time()
    return abs(found - started) < 2  # The boot time is known only to the second.


def created_at(process: psutil.Process) -> float:
    """What the clock showed when it began. On macOS, psutil adds every correction of the clock since we started."""
    return (sys.platform == "darwin" and _start_as_recorded(process)) or process.create_time()


def _start_as_recorded(process: psutil.Process) -> float | None:
    """The kernel's own figure: from boot on Linux, a date elsewhere. psutil has no public name for it."""
    started: float | None = process._ident[1]  # type: ignore[attr-defined]
    return started


def matching(is_wanted: Callable[[psutil.Process], object]) -> list[psutil.Process]:
    """One that cannot be read is left out."""
    found = []
    for process in psutil.process_iter():
        with suppress(*UNREADABLE):
            if is_wanted(process):
                found.append(process)
    return found


def told_by_ps(pid: int, column: str) -> str:
    """For what macOS tells only its own `ps`. Empty if there is no answer."""
    argv = ["/bin/ps", "-ww", "-o", f"{column}=", "-p", str(pid)]
    try:
        done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=PS_S)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.decode(errors="replace").strip()
