"""What reading a command yields."""

from dataclasses import dataclass, field
from enum import Flag, auto
from pathlib import Path

# Stands for text that only running the command would reveal. No real word or path can hold it.
UNKNOWN = "\0"


class Work(Flag):
    """The kinds of uncommitted work."""

    STAGED = auto()
    UNSTAGED = auto()
    UNTRACKED = auto()
    IN_UNTRACKED_FOLDER = auto()
    TRACKED = STAGED | UNSTAGED
    NEW = UNTRACKED | IN_UNTRACKED_FOLDER


@dataclass(frozen=True)
class Change:
    path: Path
    verb: str  # write, move or delete


@dataclass(frozen=True)
class Sweep:
    """A git command that discards or takes along uncommitted work, whoever made it."""

    name: str
    harm: str
    instead: str
    takes: Work
    folder: Path
    pathspecs: tuple[str, ...]  # None at all means the whole checkout.


@dataclass
class Effects:
    changes: list[Change] = field(default_factory=list)
    sweeps: list[Sweep] = field(default_factory=list)
    new_repositories: list[Path] = field(default_factory=list)
    opaque: bool = False  # Some part of it may write files that are not listed.
    index_changed: bool = False  # So what is staged now says nothing about a later commit in the same command.

    @property
    def only_reads(self) -> bool:
        return not (self.changes or self.sweeps or self.opaque)
