"""The process in which a Gemini CLI runs its chats, one at a time."""

import os
from contextlib import suppress
from pathlib import Path

import psutil

PROGRAMS = ("node", "bun", "gemini")
HEADLESS_FLAGS = ("-p", "--prompt", "--acp", "--experimental-acp")


def is_gemini(pid: int) -> bool:
    """Not a wrapper that ends with the hook, nor what has that pid outside Gemini's container."""
    with suppress(psutil.Error, IndexError):
        return Path(psutil.Process(pid).cmdline()[0]).name.startswith(PROGRAMS)
    return False


def is_interactive(pid: int) -> bool:
    """No hook says so. This is Gemini's own test: no `-p`, and a terminal at both ends."""
    with suppress(psutil.Error, OSError, AttributeError):
        process = psutil.Process(pid)
        if any(word.partition("=")[0] in HEADLESS_FLAGS for word in process.cmdline()):
            return False
        streams = Path(f"/proc/{pid}/fd")
        if streams.is_dir():
            return all(os.readlink(streams / end).startswith(("/dev/pts/", "/dev/tty")) for end in "01")  # noqa: PTH115
        return bool(process.terminal())
    return False


def began_after(pid: int, file: Path) -> bool:
    """Gemini reads its policies only as it starts."""
    with suppress(psutil.Error, OSError):
        # A process's start is known only to the second.
        return psutil.Process(pid).create_time() + 1 >= file.stat().st_mtime
    return False
