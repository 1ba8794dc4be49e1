"""A project's own settings can start programs and allow commands, and whoever edits the project can write them.

Each client shields its own from its agent, but not the other's.
"""

import filecmp
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

# Far more than any settings file. A longer one is not read, and so is not taken to be harmless.
READ_BYTES = 2**20


class SettingsFile(NamedTuple):
    """One version of a file that may let a chat do more than its mode says."""

    path: str
    # The inode's time of change, which unlike the time of modification cannot be set back.
    changed_at: float


def widening(files: Iterable[Path], is_harmless: Callable[[str, str], bool]) -> tuple[SettingsFile, ...]:
    """`is_harmless` is given a file's name and text."""
    found = set()
    for file in files:
        with suppress(OSError):  # The client cannot load what is not there.
            if file.is_file() and not _is_harmless(file, is_harmless):
                found.add(SettingsFile(str(file), max(file.lstat().st_ctime, file.stat().st_ctime)))
    return tuple(sorted(found))


def copies(files: Iterable[SettingsFile], checkout: Path, worktree: Path) -> tuple[SettingsFile, ...]:
    """Those of the checkout's files that the worktree has too, with the same contents."""
    same = []
    for file in files:
        with suppress(OSError, ValueError):
            copy = worktree / Path(file.path).relative_to(checkout)
            if filecmp.cmp(file.path, copy, shallow=False):
                same.append(copy)
    return widening(same, lambda name, text: False)


def folders_from(cwd: str) -> list[Path]:
    """Where a chat that starts there looks for settings."""
    real = Path(cwd).resolve()
    return [real, *real.parents]


def files_in(cwd: str, folder_name: str, user_folder: Path, patterns: tuple[str, ...]) -> Iterator[Path]:
    """The person's own count only where they lie in the project, as they do in a dotfiles repository."""
    folders = folders_from(cwd)
    users = {user_folder, user_folder.resolve(), Path.home().resolve() / folder_name}
    for folder in (user_folder, *(each / folder_name for each in folders)):
        for pattern in patterns:
            with suppress(OSError):
                for file in folder.glob(pattern):
                    if folder not in users or Path(os.path.realpath(file)).is_relative_to(folders[0]):
                        yield file


def _is_harmless(file: Path, is_harmless: Callable[[str, str], bool]) -> bool:
    try:
        return file.stat().st_size <= READ_BYTES and is_harmless(file.name, file.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, TypeError, RecursionError):
        return False
