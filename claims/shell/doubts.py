"""A rough look at a command that could not be read to its end: is it destructive, and is a claim in its reach?"""

import os
import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from claims.claimed import ClaimedPaths
from claims.guard.disk import Disk
from claims.shell.commands import COMMANDS, git
from claims.shell.commands.files import Copies, Deletes, Edits, Formats, Writes
from claims.shell.effects import Doubt
from claims.shell.languages import roughly_bash
from rooms.repositories import windows_paths

FAULT = "the guard hit an error while reading it (see server.log)"
# Past these, even a rough look takes too long, and the whole checkout counts as in reach.
MAX_LENGTH, MAX_PATHS = 1 << 20, 5_000
MAX_LISTED = 100  # Any one of them is enough for a denial.

WORD = r"""[^\s;&|()<>'"`=]++"""
TARGET = re.compile(rf""">[>&]*+[|!]?\s*+["']?({WORD})""")
FOLDER = re.compile(rf"""(?:\bcd|\bpushd|\s-C)\s++["']?({WORD})""")
IN_PLACE = re.compile(r"-[A-Za-z0-9]*[iI].*|--in-?place.*")
VARIES = re.compile(r"[*?\[{$]")


def programs(*kinds: type) -> set[str]:
    return {name.split()[0] for name, rule in COMMANDS.items() if isinstance(rule, kinds)}


REACH_WHAT_THEY_NAME = programs(Deletes, Copies, Writes) | {"dd", "ditto", "-delete"}
REACH_THE_FOLDER = programs(Formats) | {"patch", "apply_patch"}
EDITORS = programs(Edits) | {"awk", "gawk"}


def about(command: str, cwd: Path | None, claimed: ClaimedPaths, disk: Disk, reason: str) -> Doubt | None:
    command = roughly_bash(command[:MAX_LENGTH]) + command[MAX_LENGTH:]
    folders = [cwd] if cwd else []
    for word in list(dict.fromkeys(FOLDER.findall(command[:MAX_LENGTH])))[:MAX_LISTED]:
        folders += _places([word], folders[:1], disk)
    words, whole_checkout = _targets(command) if len(command) <= MAX_LENGTH else (set(), True)
    if whole_checkout or len(words) * len(folders) > MAX_PATHS:
        reach = {disk.checkout(folder).root for folder in folders}
        reach.update(_places(islice((word for word in words if word[0] in "/~."), MAX_PATHS), folders[:1], disk))
    else:
        reach = set(_places(words, folders, disk))
    paths = tuple(islice((part for place in sorted(reach) for part in claimed.parts_of(place)), MAX_LISTED))
    return Doubt(reason, paths) if paths else None


def _targets(command: str) -> tuple[set[str], bool]:
    """The words that may name what it changes, and whether it may change files that it does not name."""
    words = set(re.findall(WORD, command))
    names = {word.rpartition("/")[2] for word in words}
    if names & REACH_THE_FOLDER or ("git" in names and names & git.DESTRUCTIVE):
        return words, True
    if names & REACH_WHAT_THEY_NAME or (names & EDITORS and any(map(IN_PLACE.fullmatch, words))):
        return words, False
    return set(TARGET.findall(command)), False


def _places(words: Iterable[str], folders: list[Path], disk: Disk) -> list[Path]:
    """Each word as a path. Of one with a glob or a variable, the folder before that."""
    found = set()
    for word in words:
        fixed, *rest = VARIES.split(word, maxsplit=1)
        stem = fixed[: fixed.rfind("/") + 1] if rest else fixed
        stem = f"{disk.home()}{stem[1:]}" if stem.startswith("~") else stem
        path = Path(windows_paths.native(stem))
        found |= {os.path.normpath(path)} if path.root else {os.path.normpath(folder / path) for folder in folders}
    return [Path(path) for path in found if "\0" not in path]
