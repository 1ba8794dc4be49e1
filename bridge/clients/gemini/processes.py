"""The process in which a Gemini CLI runs its chats, one at a time."""

from contextlib import suppress
from pathlib import Path

import psutil

from bridge.clients.shared import processes
from rooms.home.processes import UNREADABLE, created_at

PROGRAMS = ("node", "bun", "gemini")
HEADLESS_FLAGS = ("-p", "--prompt", "--acp", "--experimental-acp")


def is_gemini(pid: int) -> bool:
    return processes.runs(pid, PROGRAMS)


def is_interactive(pid: int) -> bool:
    """No hook says so. This is Gemini's own test."""
    return processes.is_interactive(pid, HEADLESS_FLAGS)


def began_after(pid: int, file: Path) -> bool:
    """Gemini reads its policies only as it starts."""
    with suppress(*UNREADABLE):
        # A process's start is known only to the second.
        return created_at(psutil.Process(pid)) + 1 >= file.stat().st_mtime
    return False
