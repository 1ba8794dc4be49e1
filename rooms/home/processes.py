"""Looking at this machine's processes, and ending them, in ways that also hold on macOS and Windows."""

import os
import signal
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


class Parent:
    """The process that ran this one of our programs."""

    def __init__(self) -> None:
        self._pid = os.getppid()
        if sys.platform == "win32" and sys.prefix != sys.base_prefix:
            with suppress(*UNREADABLE):  # A virtual environment's python.exe only starts the real one.
                self._pid = psutil.Process(self._pid).ppid()
        self._started = started_at(self._pid)

    def is_gone(self) -> bool:
        if sys.platform == "win32":  # An orphan keeps its parent's pid there.
            return self._started is None or not is_running(self._pid, self._started)
        return os.getppid() != self._pid


def ask_to_stop(process: psutil.Process) -> None:
    """SIGTERM. Windows has none, and there only a process that called `hear_requests_to_stop` gets to clean up."""
    if sys.platform == "win32":
        from rooms.home import win32

        if win32.ask_to_stop(process.pid):
            return
    process.terminate()


def hear_requests_to_stop(on_main_thread: Callable[..., object]) -> None:
    if sys.platform == "win32":
        from rooms.home import win32

        win32.when_asked_to_stop(lambda: on_main_thread(signal.raise_signal, signal.SIGTERM))


def terminate_launched(pid: int) -> None:
    """For a client. npm's launcher passes SIGTERM on to the real program, but its .cmd file passes on nothing."""
    with suppress(*UNREADABLE):
        launcher = psutil.Process(pid)
        for process in [launcher, *(launcher.children(recursive=True) if sys.platform == "win32" else ())]:
            with suppress(*UNREADABLE):
                process.terminate()


def told_by_ps(pid: int, column: str) -> str:
    """For what macOS tells only its own `ps`. Empty if there is no answer."""
    argv = ["/bin/ps", "-ww", "-o", f"{column}=", "-p", str(pid)]
    try:
        done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=PS_S)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.decode(errors="replace").strip()
