"""Which spellings of a name are one file. The volume decides that, not the system, so it is asked. Nothing is written.

APFS takes both forms of an accent for one, and as a rule any letter case. NTFS takes only any case, and ext4 neither.
"""

import os
import sys
import unicodedata
from collections.abc import Callable
from enum import IntFlag
from functools import lru_cache
from pathlib import Path

# Enough for the folders that a team works in, and those above them.
REMEMBERED_FOLDERS = 256


class Folding(IntFlag):
    """The differences between two names that a volume disregards."""

    NONE = 0
    CASE = 1
    FORMS = 2  # `é` as one character, or as `e` and an accent
    ALL = CASE | FORMS


def folded(text: str, folding: int = Folding.ALL) -> str:
    """The same for all spellings that such a volume takes for one."""
    if folding in (Folding.FORMS, Folding.ALL):
        text = unicodedata.normalize("NFC", text)
    return text.casefold() if folding in (Folding.CASE, Folding.ALL) else text


def folding_at(path: str | Path) -> Folding:
    """How this machine compares the path's name, whether or not anything is there yet."""
    folders = _folders_around(path)
    answers = (answer for folder in folders if (answer := _finds(folder, _in_other_case)) is not None)
    case = next(answers, sys.platform in ("darwin", "win32"))
    forms = _finds(folders[0], _in_other_form) if folders else None
    if forms is None:  # No name there has an accent to try. Linux's case-insensitive folders fold both.
        forms = sys.platform == "darwin" or (case and sys.platform != "win32")
    return Folding(Folding.CASE * case | Folding.FORMS * forms)


def real(path: str | Path) -> Path:
    """With `..` and links resolved, and each name that exists spelled as its folder lists it."""
    resolved = os.path.realpath(path)
    if os.name == "nt":  # There, `realpath` has seen to the spelling, and to short names such as `PROGRA~1`.
        return Path(resolved)
    found = ""
    for name in filter(None, resolved.split("/")):
        found += f"/{listed_name(found or '/', name)}"
    return Path(found or "/")


def listed_name(folder: str, name: str) -> str:
    """The name as the folder lists it. A link is not followed."""
    path = f"{folder.rstrip(os.sep)}{os.sep}{name}"
    if os.name == "nt":
        return name if os.path.islink(path) else Path(os.path.realpath(path)).name  # noqa: PTH114 - Path's may raise
    # Where the other case finds nothing, as on most of Linux, this spares listing the folder.
    other = name.swapcase() if name.isascii() else name
    if (name.isascii() and other == name) or not os.path.lexists(f"{path[: -len(name)]}{other}"):
        return name
    names = _names_in(folder)
    if name in names or not os.path.lexists(path):
        return name
    alike = (each for folding in (Folding.FORMS, Folding.ALL) for each in _spellings(name, names, folding))
    return next(alike, name)


def _spellings(name: str, names: frozenset[str], folding: Folding) -> list[str]:
    wanted = folded(name, folding)
    return sorted(each for each in names if folded(each, folding) == wanted)


def _folders_around(path: str | Path) -> list[Path]:
    """Those that exist, innermost first, as far as its volume goes."""
    found: list[tuple[Path, int]] = []
    for folder in Path(path).parents:
        try:
            found.append((folder, folder.stat().st_dev))
        except (OSError, ValueError):
            continue
    return [folder for folder, device in found if device == found[0][1]]


def _finds(folder: Path, respelled: Callable[[str], str]) -> bool | None:
    """Whether one of the folder's files is found by another spelling. None if it has no name to try that on."""
    names = _names_in(str(folder))
    for name in names:
        if (other := respelled(name)) != name and os.path.lexists(folder / name):
            return other not in names and os.path.lexists(folder / other)
    return None


def _in_other_case(name: str) -> str:
    """Volumes differ over letters such as `ß`."""
    return "".join(letter.swapcase() if letter.isascii() else letter for letter in name)


def _in_other_form(name: str) -> str:
    return unicodedata.normalize("NFD" if unicodedata.is_normalized("NFC", name) else "NFC", name)


def _names_in(folder: str) -> frozenset[str]:
    try:
        found = os.stat(folder)  # noqa: PTH116 - it runs for each name of a path, and a Path costs more than the look
        return _listing(folder, (found.st_ino, found.st_mtime_ns, found.st_ctime_ns))
    except (OSError, ValueError):
        return frozenset()


@lru_cache(REMEMBERED_FOLDERS)
def _listing(folder: str, version: tuple[int, ...]) -> frozenset[str]:
    """It is read again when the folder's `version` has changed."""
    return frozenset(os.listdir(folder))  # noqa: PTH208
