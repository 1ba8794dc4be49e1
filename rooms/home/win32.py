"""What stands in on Windows for process groups and SIGTERM, and an event loop that can start programs."""

import asyncio
import ctypes
import os
import struct
import sys
import threading
from collections.abc import Callable, Coroutine
from contextlib import suppress
from ctypes import wintypes

import psutil

assert sys.platform == "win32"

CREATE_SUSPENDED = 0x4
_SET_QUOTA_AND_TERMINATE = 0x0101
_EVENT_MODIFY_STATE = 0x2
_INFINITE = 0xFFFFFFFF
_KILL_ON_JOB_CLOSE = 0x2000
# JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the third field, the flags, is used.
_EXTENDED_LIMITS, _LIMITS_LAYOUT = 9, struct.Struct("qqINNINII0q6Q4N")

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
for _opening in (_kernel.CreateJobObjectW, _kernel.OpenProcess, _kernel.CreateEventW, _kernel.OpenEventW):
    _opening.restype = wintypes.HANDLE


class Job:
    """A process and all that it starts, orphans too. Until `release`, they end with this process, however that dies."""

    def __init__(self, pid: int) -> None:
        """The process was created suspended, so it has started nothing yet. This lets it run."""
        process = psutil.Process(pid)
        try:
            self._handle = _handle(_kernel.CreateJobObjectW(None, None))
            self._limit(_KILL_ON_JOB_CLOSE)
            member = _handle(_kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid))
            _succeeded(_kernel.AssignProcessToJobObject(self._handle, member))
            _kernel.CloseHandle(member)
            process.resume()
        except BaseException:
            process.kill()
            raise

    def end(self) -> None:
        _kernel.TerminateJobObject(self._handle, 1)

    def release(self) -> None:
        self._limit(0)

    def _limit(self, flags: int) -> None:
        limits = _LIMITS_LAYOUT.pack(0, 0, flags, *[0] * 16)
        _succeeded(_kernel.SetInformationJobObject(self._handle, _EXTENDED_LIMITS, limits, len(limits)))


def when_asked_to_stop(react: Callable[[], object]) -> None:
    """It is called on a thread of its own."""
    event = _handle(_kernel.CreateEventW(None, True, False, _stop_event(os.getpid())))

    def wait() -> None:
        _kernel.WaitForSingleObject(event, wintypes.DWORD(_INFINITE))
        react()

    threading.Thread(target=wait, name="wait for a stop", daemon=True).start()


def ask_to_stop(pid: int) -> bool:
    """False if that process does not listen."""
    with suppress(OSError):
        event = _handle(_kernel.OpenEventW(_EVENT_MODIFY_STATE, False, _stop_event(pid)))
        _kernel.SetEvent(event)
        _kernel.CloseHandle(event)
        return True
    return False


def run_with_subprocesses(work: Coroutine[object, object, None]) -> None:
    """As `asyncio.run`, whose kind of loop daphne has changed for the whole process."""
    with asyncio.Runner(loop_factory=asyncio.ProactorEventLoop) as runner:
        runner.run(work)


def _stop_event(pid: int) -> str:
    return f"meat-proxy-stop-{pid}"


def _handle(value: int | None) -> wintypes.HANDLE:
    _succeeded(value)
    return wintypes.HANDLE(value)


def _succeeded(result: int | None) -> None:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
