"""Whether a worktree or its branch holds anything that exists nowhere else. Not being able to tell counts as yes."""

import json
import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

from bridge.launching import worktrees
from bridge.launching.worktrees import Place
from rooms.home.refused import Refused

# In the worktree's own git folder: the untracked files that it had before any client ran there.
BASELINE = "meat-proxy-baseline.json"
# Running the tests makes these, and would keep every worktree. Any other ignored file may be someone's work.
CACHES = re.compile(r"(^|/)(__pycache__/[^/]+\.pyc$|\.(pytest|mypy|ruff)_cache/|node_modules/\.cache/|\.DS_Store$)")
UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "sequencer": "cherry-pick",
    "BISECT_LOG": "bisection",
}
# The reasons that a commit can settle.
EDITED, UNTRACKED = "it has uncommitted changes to", "it has untracked or ignored files of its own:"
FILES_NAMED = 3
SUBMODULE = "160000"
# A line of the reflog after which the commit before it may be on no branch.
_LEAVES = re.compile(r"\S+ (checkout: moving from [0-9a-f]{40,64} to |(rebase|[^:]*\(start\)): checkout )")


@contextmanager
def setting_up(folder: Path, *, is_new: bool) -> Iterator[None]:
    """Record what the block leaves as nobody's work. The person may go in meanwhile, so that is only what git ignores.

    In a worktree that has been used, the set-up's files cannot be told from anyone's work.
    """
    copied = _not_ignored(folder)
    yield
    theirs = tuple(_not_ignored(folder) - copied)
    files = _untracked(folder) if is_new else {}
    baseline = {name: state for name, state in files.items() if not name.startswith(theirs)}
    (worktrees.own_git_folder(folder) / BASELINE).write_text(json.dumps(baseline), encoding="utf-8")


def has_baseline(folder: Path) -> bool:
    try:
        return (worktrees.own_git_folder(folder) / BASELINE).exists()
    except Refused:
        return False


def left_by_setup(folder: Path, *, has_failed: bool) -> Collection[str]:
    """Of one that never finished. While one hangs, the person may go in and write files of their own."""
    if not folder.is_dir() or (worktrees.own_git_folder(folder) / BASELINE).exists():
        return ()
    theirs = () if has_failed else tuple(_not_ignored(folder))
    return {name for name in _untracked(folder) if not name.startswith(theirs)}


def held_by(place: Place, spare: Collection[str] = ()) -> str:
    """What would be lost with the worktree and its branch, as a clause. Empty if it is certain that nothing would."""
    try:
        return held_by_worktree(place, spare) or held_by_branch(place)
    except (Refused, OSError, ValueError) as error:
        why = error.reason if isinstance(error, Refused) else str(error)
        return f"there is no telling whether it holds work: {why.rstrip('.')}"


def held_by_branch(place: Place) -> str:
    stashes = _reflog(place, "refs/stash", "%gs")
    if any(stash.startswith((f"WIP on {place.branch}:", f"On {place.branch}:")) for stash in stashes):
        return f"a stash was made on {place.branch}"
    own = _commits_only_in(place, [place.ref], but_for_branch=True)
    return f"{place.branch} has {_counted(own, 'commit')} that no other branch has" if own else ""


def held_by_worktree(place: Place, spare: Collection[str] = ()) -> str:
    heads = [worktrees.registered_head(place)]
    if os.path.lexists(place.folder):
        if not worktrees.is_intact(place):
            raise Refused(f"git no longer knows it as a worktree of {place.main}")
        if files := _own_files(place.folder, spare):
            return files
        heads += _known_only_to_it(place)
    own = _commits_only_in(place, filter(None, heads))
    return f"it has {_counted(own, 'commit')} on a detached HEAD" if own else ""


def _known_only_to_it(place: Place) -> list[str]:
    """The commits that its own refs and its reflog lead to. What its branch has been rebased from is not missed."""
    moves = worktrees.ask(place.folder, "reflog", "--format=%H %gs").splitlines()
    left = {before.split()[0] for move, before in pairwise(moves) if _LEAVES.match(move)}
    on_branch = _reflog(place, place.ref, "%H")
    refs = worktrees.ask(place.folder, "for-each-ref", "--format=%(objectname)", "refs/worktree")
    return [*left.difference(on_branch), *refs.split()]


def _reflog(place: Place, ref: str, form: str) -> list[str]:
    """Empty if there is no such ref."""
    if not worktrees.commit_of(place.main, ref):
        return []
    return worktrees.ask(place.main, "reflog", "show", f"--format={form}", ref, "--").splitlines()


def _own_files(folder: Path, spare: Collection[str]) -> str:
    git_folder = worktrees.own_git_folder(folder)
    if begun := [what for name, what in UNFINISHED.items() if (git_folder / name).exists()]:
        return f"a {begun[0]} is under way in it"
    if changed := worktrees.ask(folder, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=no"):
        return f"{EDITED} {_some(entry[3:] for entry in changed.split(chr(0))[:-1])}"
    for entry in worktrees.paths(folder, "-v", "--stage"):
        facts, _, name = entry.partition("\t")
        tag, mode = facts.split()[:2]
        if tag != "H" and os.path.lexists(folder / name):
            return f"git has been told to overlook changes to {name}"
        if mode == SUBMODULE and any((folder / name).glob("*")):
            return f"its submodule {name} may hold work"
    if (git_folder / "modules").exists():
        return "a submodule that was checked out in it may hold commits"
    file = git_folder / BASELINE
    baseline = json.loads(file.read_bytes()) if file.exists() else {}
    new = [name for name, state in _untracked(folder).items() if name not in spare and baseline.get(name) != state]
    return f"{UNTRACKED} {_some(new)}" if new else ""


def _not_ignored(folder: Path) -> set[str]:
    return set(worktrees.paths(folder, "--others", "--exclude-standard"))


def _untracked(folder: Path) -> dict[str, list[int]]:
    """Not by git's list, which passes over a folder that it cannot read and over anything called `.git`."""
    tracked = {".git", *worktrees.paths(folder)}
    found = ((name, entry) for name, entry in _files_in(folder) if name not in tracked and not CACHES.search(name))
    states = ((name, entry.stat(follow_symlinks=False)) for name, entry in found)
    return {name: [state.st_size, state.st_mtime_ns] for name, state in states}


def _files_in(folder: Path | str, prefix: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.is_dir(follow_symlinks=False):
            yield from _files_in(entry.path, f"{prefix}{entry.name}/")
        else:
            yield prefix + entry.name, entry


def _commits_only_in(place: Place, tips: Iterable[str], *, but_for_branch: bool = False) -> int:
    """A tip that is missing, such as a branch that the person has deleted, has none."""
    own = [f"--exclude={place.branch}"] if but_for_branch else []
    elsewhere = ["--not", *own, "--branches", "--tags", "--remotes"]
    return int(worktrees.ask(place.main, "rev-list", "--count", "--ignore-missing", *tips, *elsewhere, "--"))


def _some(names: Iterable[str]) -> str:
    every = list(names)
    more = f" and {len(every) - FILES_NAMED} more" if every[FILES_NAMED:] else ""
    return ", ".join(every[:FILES_NAMED]) + more


def _counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
