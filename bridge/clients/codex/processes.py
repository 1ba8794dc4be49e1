"""Codex's processes on this machine. No hook says which one runs a chat, or whether a window still shows it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from bridge.clients.codex.folders import locks_folder


class Process(NamedTuple):
    pid: int
    cwd: str
    # `codex exec` exits when its turn ends.
    is_headless: bool
    # An app-server holds many chats. Any other process shows one at a time.
    is_server: bool
    # Those whose writer's lock it keeps.
    threads: list[str]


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
    """The terminals that show a chat of the shared app-server."""
    return sum(not (each.is_server or each.is_headless or each.threads) for each in _described(_running()))


def _running() -> list[int]:
    return [process.pid for process in psutil.process_iter(["name"]) if str(process.info["name"]).startswith("codex")]


def _described(pids: list[int]) -> Iterator[Process]:
    locks = locks_folder().resolve()
    for pid in pids:
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            files = (Path(file.path) for file in process.open_files())
            threads = [file.stem for file in files if file.parent == locks]
            if argv := process.cmdline():  # A zombie has none.
                yield Process(pid, process.cwd(), bool({"exec", "e"} & set(argv)), "app-server" in argv, threads)
