"""What reading a command yields."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Flag, auto
from pathlib import Path

# Stands for text that only running the command would reveal. No real word or path can hold it.
UNKNOWN = "\0"

# What a command prints. It is worked out only if another command turns out to need it.
Output = Callable[[], str]


def unknown() -> str:
    return UNKNOWN


class Work(Flag):
    """The kinds of uncommitted work."""

    STAGED = auto()
    UNSTAGED = auto()
    NEW = auto()
    IGNORED = auto()
    TRACKED = STAGED | UNSTAGED


@dataclass(frozen=True)
class Change:
    path: Path
    verb: str  # write, move or delete


@dataclass(frozen=True)
class Repository:
    """Where a git command runs."""

    folder: Path
    top: Path
    options: tuple[str, ...] = ()  # Its `--git-dir` and `--work-tree`, if it has them.


@dataclass(frozen=True)
class Sweep:
    """A git command that discards or takes along uncommitted work, whoever made it."""

    name: str
    harm: str
    instead: str
    repository: Repository
    takes: Work
    pathspecs: tuple[str, ...] = ()  # None at all means the whole checkout.
    only_in: str = ""  # A revision. Files that it does not have are safe.
    dry_run: tuple[str, ...] = ()  # A git command that lists the files, where their kind of work does not tell.


@dataclass(frozen=True)
class Undoing:
    """A git command that takes away stashes or commits, whoever made them."""

    name: str
    kind: str  # stash or commit
    repository: Repository
    selection: tuple[str, ...]  # The arguments with which `git log` lists them.
    anywhere: bool = True  # If not, it only moves this checkout's branch, and those made in another are safe.


@dataclass(frozen=True)
class Doubt:
    """Why a destructive command was not read to its end, and the claimed paths in its reach."""

    reason: str
    paths: tuple[Path, ...]


@dataclass
class Effects:
    changes: list[Change] = field(default_factory=list)
    sweeps: list[Sweep] = field(default_factory=list)
    undoings: list[Undoing] = field(default_factory=list)
    makes: set[tuple[str, Repository]] = field(default_factory=set)  # Where it may make a stash or a commit.
    doubt: Doubt | None = None
    opaque: bool = False  # Some part of it may write files that are not listed.

    @property
    def only_reads(self) -> bool:
        return not (self.changes or self.sweeps or self.opaque)


@dataclass
class Earlier:
    """What the script's earlier commands will have done, which the disk does not show yet."""

    written: dict[Path, Output] = field(default_factory=dict)
    new_folders: set[Path] = field(default_factory=set)
    new_repositories: list[Path] = field(default_factory=list)
    git_settings: dict[str, str] = field(default_factory=dict)
    index_changed: bool = False
    stashes: int = 0  # Pushed, less those dropped.
    heads: dict[Path, str] = field(default_factory=dict)  # By checkout, the revision that it has switched to.
    commits: dict[Path, int] = field(default_factory=dict)  # By checkout, how many were made since.
