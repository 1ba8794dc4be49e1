"""The stashes and commits that a command takes away or makes, as git lists them. Nothing here imports Django."""

import hashlib
import os
import re
import time
from typing import NamedTuple

from claims.guard.disk import Disk
from claims.shell.effects import Repository, Undoing
from rooms.repositories.git import NoAnswer

MAX_UNDONE = 200  # Agents' commits are the newest, so these are enough to find one.
MAX_MADE = 20  # By one command.
FORMAT = "--format=%H%x00%at %ae%x00%s%x00%ct%x00%gs"
# In the reflog, these make a commit. The rest only move to one, or copy it.
MAKING = re.compile(r"commit|cherry-pick|revert|am:|.*: Merge made")


class Entry(NamedTuple):
    id: str
    likeness: str  # Of its author, date and subject, which a rebase keeps.
    subject: str
    at: int  # In seconds, by the clock of its machine.


class Entries(NamedTuple):
    kind: str  # stash or commit
    repository: str
    checkout: str  # Empty where it does not matter in which one they were made.
    entries: list[Entry]
    listed_at: int
    command: str = ""
    doubt: str = ""  # Why they could not be listed.


def undone(undoing: Undoing, disk: Disk) -> Entries:
    found = _listed(undoing.kind, undoing.repository, [f"-{MAX_UNDONE}", *undoing.selection], disk)
    return found._replace(command=undoing.name, checkout="" if undoing.anywhere else found.checkout)


def latest(kind: str, where: Repository, disk: Disk) -> Entries:
    selection = ["-g", f"-{MAX_MADE}", "refs/stash" if kind == "stash" else "HEAD"]
    return _listed(kind, where, selection, disk, only_made=kind == "commit")


def _listed(kind: str, where: Repository, selection: list[str], disk: Disk, *, only_made: bool = False) -> Entries:
    checkout = disk.checkout(where.top)
    found = Entries(kind, _text(str(checkout.repository)), _text(str(checkout.root)), [], int(time.time()))
    try:
        printed, _ = disk.git_answer(
            where.folder, [*where.options, "log", "--no-show-signature", FORMAT, *selection, "--"]
        )
    except NoAnswer as error:
        return found._replace(doubt=str(error))
    for line in filter(None, printed.split("\n")):
        commit, author, subject, at, cause = line.split("\0")
        if not only_made or MAKING.match(cause):
            likeness = hashlib.sha256(os.fsencode(author + subject)).hexdigest()
            found.entries.append(Entry(commit, likeness, _text(subject[:100]), int(at or 0)))
    return found


def _text(name: str) -> str:
    return name.encode(errors="replace").decode()
