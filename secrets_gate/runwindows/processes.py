"""Child processes that hold a secret: bounded output, no core dumps, and none left behind."""

import ctypes
import os
import shutil
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import IO

from rooms.home.refused import Refused

if sys.platform == "win32":
    from rooms.home import win32

TICK_S = 0.02  # How often a wait looks up to see whether it is still wanted. Too short for a person to notice.
GRACE_S = 3  # Between asking a process to end and killing it.
DRAIN_S = 1  # A daemon that the command started may hold its pipes open for ever.
PR_SET_DUMPABLE = 4
# Its input ends when we do, however we die, and it then ends that process group. macOS has no signal for a lost parent.
LIFELINE = f'read -r line; kill -s TERM -- "-$1" && sleep {GRACE_S} && kill -s KILL -- "-$1"'


def own_program(name: str) -> str:
    """A program that is trusted with the value. It comes from our PATH, never from the agent's."""
    if not (program := shutil.which(name)):
        raise Refused(f"{name} is not installed where Meat Proxy runs. Ask the human to install it.")
    return program


def guard_memory() -> None:
    """Keep this process out of core dumps and, on Linux, out of reach of the user's debuggers."""
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)


def unwind_on_signals() -> None:
    """Leave through the `finally` blocks, which close the window and remove its folder."""
    on_ending_signals(lambda number: sys.exit(128 + number))


def on_ending_signals(react: Callable[[int], None]) -> None:
    for name in ("SIGTERM", "SIGHUP", "SIGINT"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda number, frame: react(number))


class Capture:
    """The first and last `limit` bytes of a stream of any length."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.size = 0
        self._kept = b""

    def add(self, chunk: bytes) -> None:
        kept = self._kept + chunk
        self._kept = kept if len(kept) <= 2 * self.limit else kept[: self.limit] + kept[-self.limit :]
        self.size += len(chunk)

    def data(self) -> bytes:
        return self._kept

    def fill(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := pipe.read(65536):
                self.add(chunk)


def _lifeline_of(group: int) -> subprocess.Popen[bytes]:
    argv, quiet = ["/bin/sh", "-c", LIFELINE, "lifeline", str(group)], subprocess.DEVNULL
    return subprocess.Popen(
        argv, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, env={"PATH": os.defpath}, start_new_session=True
    )


class Child:
    """A process in a session of its own, or on Windows a job, so that it can be ended with its children.

    Without our session it also has no terminal to read.
    """

    def __init__(
        self, argv: Sequence[str], environ: Mapping[str, str], stdout: Capture, stderr: Capture, cwd: str | None = None
    ) -> None:
        self.stdout, self.stderr = stdout, stderr
        flags = 0
        if sys.platform == "win32":
            flags = win32.CREATE_SUSPENDED
        self.process = subprocess.Popen(
            argv,
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=cwd,
            env=environ,
            start_new_session=True,
            creationflags=flags,
        )
        if sys.platform == "win32":
            self._job = win32.Job(self.process.pid)
        try:
            self._lifeline = None if sys.platform == "win32" else _lifeline_of(self.process.pid)
        except OSError:
            with self.process:
                self.process.kill()
            raise
        self._fed = False
        self._readers = [
            threading.Thread(target=capture.fill, args=[pipe], daemon=True)
            for capture, pipe in ((stdout, self.process.stdout), (stderr, self.process.stderr))
        ]
        for reader in self._readers:
            reader.start()

    def __enter__(self) -> "Child":
        return self

    def __exit__(self, *error: object) -> None:
        self.feed(b"")
        self.end()
        if self._lifeline:
            with self._lifeline:
                self._lifeline.kill()

    def feed(self, data: bytes) -> bool:
        """Write all of the input and close it. False if that was done before."""
        if self._fed:
            return False
        self._fed = True
        threading.Thread(target=self._write, args=[data], daemon=True).start()
        return True

    def _write(self, data: bytes) -> None:
        assert self.process.stdin
        with suppress(OSError), self.process.stdin as pipe:
            while data:
                data = data[pipe.write(data) :]

    def finished(self, within: float = TICK_S) -> bool:
        try:
            self.process.wait(within)
        except subprocess.TimeoutExpired:
            return False
        for reader in self._readers:
            reader.join(DRAIN_S)
        self._readers = []
        return True

    def end(self) -> None:
        """End it and what it started, unless it has finished by itself."""
        if self.process.poll() is not None:
            if sys.platform == "win32":
                self._job.release()
            return
        if sys.platform == "win32":
            self._job.end()
            self.finished(GRACE_S)
            return
        for request in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, request)
            self.finished(GRACE_S)
