"""Codex's processes on this machine. No hook says which one runs a chat, or whether a window still shows it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from bridge.clients.codex.folders import locks_folder, settings_folder
from rooms.home import processes


class Process(NamedTuple):
    pid: int
    cwd: str
    argv: list[str]
    # Those whose writer's lock it keeps.
    threads: list[str]
    # Its start, by the clock and as `rooms.home.processes` counts it.
    created: float
    started: float
    # The lock on a folder of its own, which it removes when it exits of its own accord.
    scratch: Path | None

    @property
    def is_headless(self) -> bool:
        """`codex exec` exits when its turn ends."""
        return bool({"exec", "e"} & set(self.argv))

    @property
    def is_server(self) -> bool:
        """An app-server holds many chats. Any other process shows one at a time."""
        return "app-server" in self.argv

    @property
    def is_window(self) -> bool:
        """A terminal that shows a chat of the shared app-server."""
        return not (self.is_server or self.is_headless or self.threads)

    def is_running(self) -> bool:
        return processes.is_running(self.pid, self.started)

    def was_killed(self) -> bool:
        return self.scratch is not None and not self.is_running() and self.scratch.exists()


def holder_of(thread_id: str, known_pid: int | None = None) -> Process | None:
    """The process that has the thread open."""
    if not os.path.exists(locks_folder() / f"{thread_id}.lock"):  # noqa: PTH110 - it never raises
        return None
    found = _described([known_pid] if known_pid else _running())
    return next((process for process in found if thread_id in process.threads), None)


def all_threads() -> dict[str, str]:
    """Every open thread, with the folder of its process where that is the chat's."""
    return {thread: "" if each.is_server else each.cwd for each in _described(_running()) for thread in each.threads}


def count_windows() -> int:
    return sum(each.is_window for each in running())


def running() -> list[Process]:
    return list(_described(_running()))


def _running() -> list[int]:
    return [process.pid for process in processes.matching(lambda process: process.name().startswith("codex"))]


def _described(pids: list[int]) -> Iterator[Process]:
    locks, scratches = locks_folder().resolve(), (settings_folder() / "tmp").resolve()
    for pid in pids:
        with suppress(*processes.UNREADABLE):
            process = psutil.Process(pid)
            files = [Path(file.path) for file in process.open_files()]
            threads = [file.stem for file in files if file.parent == locks]
            scratch = next((file for file in files if file.name == ".lock" and file.is_relative_to(scratches)), None)
            if (started := processes.started_at(pid)) is not None:
                created = processes.created_at(process)
                yield Process(pid, process.cwd(), process.cmdline(), threads, created, started, scratch)
