"""All that a checkout has changed since its base: commits, edits and untracked files."""

import hashlib
import os
import stat
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from rooms.repositories import checkouts
from rooms.repositories.diffs import bases, lfs, shadow
from rooms.repositories.diffs.bases import Base, Span
from rooms.repositories.diffs.files import UNSAFE_IN_NAME, UNSAFE_IN_TEXT, File, Status, Unshown, sections
from rooms.repositories.diffs.shadow import Shadow

# Larger than nearly any file that a person wrote, and than most lock files.
HUGE_BYTES = 1024 * 1024
# Past either, as when a folder of dependencies is not ignored, the remaining files are only listed.
MAX_FILES, MAX_BYTES = 3_000, 32 * HUGE_BYTES
# Looking into a submodule would run git there, with that repository's own settings.
NOT_INTO_SUBMODULES = "--ignore-submodules=dirty"
DIFF = ("diff", "--no-ext-diff", "--no-textconv", NOT_INTO_SUBMODULES)
STATUSES = {"A": Status.ADDED, "D": Status.DELETED, "R": Status.RENAMED}
SUBMODULE = "160000"


@dataclass(frozen=True)
class Diff:
    checkout: Path
    branch: str
    base: Base
    span: Span
    files: list[File]
    # By path, for the files whose lines cannot be printed as they are: the same change in git's binary form.
    encoded: dict[str, str] = field(default_factory=dict)
    # How many more have changed in the checkout, as part of other work.
    left_out: int = 0

    @property
    def added(self) -> int:
        return sum(file.added for file in self.files)

    @property
    def removed(self) -> int:
        return sum(file.removed for file in self.files)

    @property
    def since(self) -> str:
        """The base as it is now, which moves when its branch is merged in."""
        return str(self.base._replace(commit=self.base.commit and self.span.start))

    @cached_property
    def version(self) -> str:
        """It differs when anything shown does."""
        return hashlib.sha256(" ".join(file.version for file in self.files).encode()).hexdigest()[:16]

    def only(self, is_own: Callable[[str], bool]) -> "Diff":
        own = [file for file in self.files if is_own(file.path)]
        return replace(self, files=own, left_out=len(self.files) - len(own))

    def under(self, path: str) -> list[File]:
        """The files at or in a path, which may be absolute."""
        named = self.checkout / path.strip()
        return [file for file in self.files if (self.checkout / file.path).is_relative_to(named)]


class Entry(NamedTuple):
    """A line of `git diff --raw`."""

    old_mode: str
    new_mode: str
    old_id: str
    status: Status
    old_path: str
    path: str


@contextmanager
def opened(root: Path) -> Iterator[Shadow]:
    """The checkout's shadow, ready to say what is edited."""
    with shadow.of(root) as view:
        if lfs.is_used(view):  # A larger file would take too long to hash at every look, and is listed.
            lfs.pass_over_unchanged(
                view, [path for path in edited(view) if 0 < (size_of(root, path) or 0) <= MAX_BYTES]
            )
        yield view


def read(root: Path, base: Base, *, to_apply: bool = False) -> Diff:
    """It runs git, so call it in a thread. Raises Unreadable."""
    with opened(root) as view:
        span = bases.span(view, base)
        listed = _include_untracked(view, span)
        listed += _set_aside(view, span)
        files = sorted([*listed, *_compared(view, span)], key=lambda file: file.path)
        unsafe = [file for file in files if to_apply and UNSAFE_IN_TEXT.search(file.patch)]
        encoded = {file.path: _encoded(view, span, file) for file in unsafe}
        return Diff(root, view.checkout.branch, base, span, files, encoded)


def changed_paths(root: Path, base: Base, unknown_to: Path | None = None) -> list[str]:
    """Quicker than `read`, where the names are enough. With another worktree, less the commits that it has."""
    with opened(root) as view:
        theirs = view.ask_original("-C", str(unknown_to), "rev-parse", "-q", "--verify", "HEAD") if unknown_to else ""
        start = bases.span(view, base, theirs.strip()).start
        tracked = view.names(*DIFF, "--name-only", "--no-renames", start, "--")
        return sorted({*tracked, *(path.rstrip("/") for path in untracked(view))})


def edited(view: Shadow) -> list[str]:
    """The tracked files that differ from the index."""
    return view.names("ls-files", "--modified")


def untracked(view: Shadow) -> list[str]:
    """Another repository ends in a slash. A worktree that is kept inside the checkout is no part of it."""
    found = view.names("ls-files", "--others", "--exclude-standard")
    own = view.checkout.repository
    return [path for path in found if not (path.endswith("/") and checkouts.locate(view.root / path).repository == own)]


def stage(view: Shadow, paths: Sequence[str]) -> None:
    """Bring the shadow's index up to date with these files."""
    sizes = {path: size_of(view.root, path) for path in paths if not path.endswith("/")}
    if gone := [path for path, size in sizes.items() if size is None and not _is_checkout(view.root / path)]:
        view.git("update-index", "-z", "--force-remove", "--stdin", given=gone)
    if there := [path for path, size in sizes.items() if size is not None]:
        view.git("update-index", "-z", "--add", "--remove", "--replace", "--stdin", given=there)


def size_of(root: Path, path: str) -> int | None:
    """Of a readable file or of a link itself. None for anything else, and for what lies behind a link."""
    file = f"{root}/{path}"
    try:
        facts = os.lstat(file)
    except OSError:
        return None
    is_readable = stat.S_ISLNK(facts.st_mode) or (stat.S_ISREG(facts.st_mode) and os.access(file, os.R_OK))
    folders = (file[:end] for end in range(len(file) - len(path), len(file)) if file[end] == "/")
    return facts.st_size if is_readable and not any(map(os.path.islink, folders)) else None


def _is_checkout(folder: Path) -> bool:
    return not folder.is_symlink() and os.path.lexists(folder / ".git")


def _include_untracked(view: Shadow, span: Span) -> list[File]:
    """Name them in the index, so that git compares them where they are. Returns those that it cannot."""
    view.git("update-index", "-q", "--ignore-submodules", "--unmerged", "--refresh", may_fail=True)
    new = untracked(view)
    # Any id will do. An entry that has no times never counts as up to date.
    if entries := [f"100644 {span.start}\t{path}" for path in new if not path.endswith("/")]:
        view.git("update-index", "-z", "--add", "--replace", "--index-info", given=entries)
    return [File(path[:-1], Status.ADDED, unshown=Unshown.REPOSITORY) for path in new if path.endswith("/")]


def _set_aside(view: Shadow, span: Span) -> list[File]:
    """The files that are only listed. Git is told that they are unchanged, so that it never opens them."""
    entries, _ = _entries(view.git("diff-index", "-z", NOT_INTO_SUBMODULES, span.start, "--"))
    entries.sort(key=lambda entry: (entry.status is Status.ADDED, entry.path.count("/")))
    aside: dict[Entry, Unshown] = {}
    files = total = 0
    old_sizes = view.sizes_of([entry.old_id for entry in entries if entry.status is not Status.ADDED])
    in_lfs = lfs.among(view, (entry.path for entry in entries))
    for entry in entries:
        size = 0 if entry.status is Status.DELETED else size_of(view.root, entry.path)
        size = None if size is None else max(size, old_sizes.get(entry.old_id, 0))
        if SUBMODULE in (entry.old_mode, entry.new_mode):
            aside[entry] = Unshown.REPOSITORY
        elif UNSAFE_IN_NAME.search(entry.path):
            aside[entry] = Unshown.ODD_NAME
        elif entry.path in in_lfs:
            aside[entry] = Unshown.LFS
        elif size is None or size > HUGE_BYTES:
            aside[entry] = Unshown.SPECIAL if size is None else Unshown.HUGE
        elif files >= MAX_FILES or total + size > MAX_BYTES:
            aside[entry] = Unshown.TOO_MANY
        else:
            files, total = files + 1, total + size
    if aside:
        as_before = (f"{entry.old_mode} {entry.old_id}\t{entry.path}" for entry in aside)
        view.git("update-index", "-z", "--add", "--replace", "--index-info", given=as_before)
        kept = (entry.path for entry in aside if entry.status is not Status.ADDED)
        view.git("update-index", "-z", "--assume-unchanged", "--stdin", given=kept)
    return [File(entry.path, entry.status, unshown=why) for entry, why in aside.items()]


def _compared(view: Shadow, span: Span) -> Iterator[File]:
    entries, patch = _entries(view.git(*DIFF, "-z", "--raw", "--patch", "-M", span.start, "--"))
    by_header: defaultdict[str, str] = defaultdict(str)
    for section in sections(patch):
        by_header[section.partition("\n")[0]] += section
    for entry in entries:
        own = by_header[f"diff --git {_quoted(f'a/{entry.old_path or entry.path}')} {_quoted(f'b/{entry.path}')}"]
        if "\nBinary files " in own:
            yield File(entry.path, entry.status, entry.old_path, unshown=Unshown.BINARY)
        elif own:
            yield File(entry.path, entry.status, entry.old_path, own)


def _encoded(view: Shadow, span: Span, file: File) -> str:
    paths = filter(None, (file.old_path, file.path))
    view.take_all_for_binary()
    return view.git(*DIFF, "--binary", "-M", span.start, "--", *paths)


def _entries(printed: str) -> tuple[list[Entry], str]:
    """The raw lines that git's output begins with, and the patch after them."""
    raw, _, patch = printed.partition("\0\0")
    fields, entries = iter(raw.split("\0")), []
    for facts in filter(None, fields):
        old_mode, new_mode, old_id, _, letter = facts[1:].split()
        old_path = next(fields) if letter[0] == "R" else ""
        status = STATUSES.get(letter[0], Status.MODIFIED)
        entries.append(Entry(old_mode, new_mode, old_id, status, old_path, next(fields)))
    return entries, patch


def _quoted(path: str) -> str:
    """As git writes it in a header. A name that needs any other escape has been set aside."""
    escaped = path.replace("\\", "\\\\").replace('"', '\\"')
    return path if escaped == path else f'"{escaped}"'
