"""Whether a worktree or its branch holds anything that exists nowhere else. Not being able to tell counts as yes."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path

from bridge.launching import worktrees
from bridge.launching.worktrees import Place
from rooms.home.refused import Refused

# In the worktree's own git folder: the untracked files that it had before any client ran there.
BASELINE = "meat-proxy-baseline.json"
# Running the tests makes these, and would keep every worktree. Any other ignored file may be someone's work.
CACHES = ("__pycache__/", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/", "**/node_modules/.cache/", ".DS_Store")
UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "sequencer": "cherry-pick",
    "BISECT_LOG": "bisection",
}
FILES_NAMED = 3
SUBMODULE = "160000"
_LEFT_DETACHED = re.compile(r"^checkout: moving from ([0-9a-f]{40,64}) to ", re.MULTILINE)


def record_baseline(folder: Path) -> None:
    (worktrees.own_git_folder(folder) / BASELINE).write_text(json.dumps(_untracked(folder)), encoding="utf-8")


def has_baseline(folder: Path) -> bool:
    try:
        return (worktrees.own_git_folder(folder) / BASELINE).exists()
    except Refused:
        return False


def held_by(place: Place) -> str:
    """What would be lost with the worktree and its branch, as a clause. Empty if it is certain that nothing would."""
    try:
        return held_by_worktree(place) or held_by_branch(place)
    except (Refused, OSError, ValueError) as error:
        why = error.reason if isinstance(error, Refused) else str(error)
        return f"there is no telling whether it holds work: {why.rstrip('.')}"


def held_by_branch(place: Place) -> str:
    own = _commits_only_in(place, [place.ref], but_for_branch=True)
    return f"{place.branch} has {_counted(own, 'commit')} that no other branch has" if own else ""


def held_by_worktree(place: Place) -> str:
    heads = [worktrees.registered_head(place)]
    if os.path.lexists(place.folder):
        if not worktrees.is_intact(place):
            raise Refused(f"git no longer knows it as a worktree of {place.main}")
        if files := _own_files(place.folder):
            return files
        heads += _LEFT_DETACHED.findall(worktrees.ask(place.folder, "reflog", "--format=%gs"))
    own = _commits_only_in(place, filter(None, heads))
    return f"it has {_counted(own, 'commit')} on a detached HEAD" if own else ""


def _own_files(folder: Path) -> str:
    git_folder = worktrees.own_git_folder(folder)
    if begun := [what for name, what in UNFINISHED.items() if (git_folder / name).exists()]:
        return f"a {begun[0]} is under way in it"
    if changed := worktrees.ask(folder, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=no"):
        return f"it has uncommitted changes to {_some(entry[3:] for entry in changed.split(chr(0))[:-1])}"
    for entry in worktrees.paths(folder, "-v", "--stage"):
        facts, _, name = entry.partition("\t")
        tag, mode = facts.split()[:2]
        if tag != "H" and os.path.lexists(folder / name):
            return f"git has been told to overlook changes to {name}"
        if mode == SUBMODULE and any((folder / name).glob("*")):
            return f"its submodule {name} may hold work"
    file = git_folder / BASELINE
    baseline = json.loads(file.read_bytes()) if file.exists() else {}
    # git lists a repository inside it as a folder, and does not look in.
    new = [name for name, state in _untracked(folder).items() if name.endswith("/") or baseline.get(name) != state]
    return f"it has untracked or ignored files of its own: {_some(new)}" if new else ""


def _untracked(folder: Path) -> dict[str, list[int]]:
    names = worktrees.paths(folder, "--others", *(f"--exclude={cache}" for cache in CACHES))
    states = ((name, (folder / name).lstat()) for name in names)
    return {name: [state.st_size, state.st_mtime_ns] for name, state in states}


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
