"""The process of a client whose hooks say nothing of it."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import psutil

from rooms.home.processes import UNREADABLE, told_by_ps


def runs(pid: int, programs: tuple[str, ...]) -> bool:
    """Not a wrapper that ends with the hook, nor what has that pid outside the client's container."""
    with suppress(*UNREADABLE, IndexError):
        return Path(psutil.Process(pid).cmdline()[0]).name.startswith(programs)
    return False


def is_interactive(pid: int, headless_flags: Collection[str]) -> bool:
    """It has none of those flags, and a terminal at both ends."""
    with suppress(*UNREADABLE):
        process = psutil.Process(pid)
        if any(word.partition("=")[0] in headless_flags for word in process.cmdline()):
            return False
        streams = Path(f"/proc/{pid}/fd")
        if streams.is_dir():
            return all(os.readlink(streams / end).startswith(("/dev/pts/", "/dev/tty")) for end in "01")  # noqa: PTH115
        # psutil lists the terminals once, and macOS makes one for each new window.
        return bool(told_by_ps(pid, "tty").strip("?"))
    return False


def values_of(pid: int, flag: str) -> list[str]:
    """All that its command line gives for a flag that takes several words, and may be repeated."""
    values, is_within = [], False
    with suppress(*UNREADABLE):
        for word in psutil.Process(pid).cmdline():
            name, _, value = word.partition("=") if word.startswith("-") else ("", "", word)
            is_within = name == flag if name else is_within
            if is_within and value:
                values.append(value)
    return values
