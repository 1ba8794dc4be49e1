"""Where a checkout's HEAD has been. Read from git's own file, since the first look is made during a tool call."""

import re
from pathlib import Path
from typing import NamedTuple

from rooms.repositories import checkouts

# The end of the file, with some thousands of moves.
READ_BYTES = 512 * 1024
_MOVE = re.compile(r"^[0-9a-f]{40,64} ([0-9a-f]{40,64}) .*?> (\d+) [-+]\d+\t?(.*)$", re.MULTILINE)
# These go to a commit that was there already. Any other move is to one that it has just made.
_ARRIVES = re.compile(r"$|checkout: |reset: |clone: |.*: Fast-forward$|.* \((start|abort|finish)\): ")


class Move(NamedTuple):
    commit: str
    at: float
    why: str

    @property
    def makes_a_commit(self) -> bool:
        return not _ARRIVES.match(self.why)


def of_head(root: Path) -> list[Move]:
    folder = checkouts.git_folder_of(root)
    return read(folder / "logs/HEAD") if folder else []


def read(file: Path) -> list[Move]:
    """The oldest first. Empty where git keeps no such file."""
    try:
        if not file.is_file():  # Opening a pipe would never return.
            return []
        facts = file.stat()
        with file.open("rb") as content:
            content.seek(max(facts.st_size - READ_BYTES, 0))
            text = content.read(READ_BYTES).decode(errors="replace")
    except OSError:
        return []
    moves = [Move(commit, int(at), why) for commit, at, why in _MOVE.findall(text) if commit.strip("0")]
    # Git notes whole seconds. The file's own time says more exactly when the last move was.
    if moves and int(facts.st_mtime) - moves[-1].at in (0, 1):
        moves[-1] = moves[-1]._replace(at=facts.st_mtime)
    return moves
