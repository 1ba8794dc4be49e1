"""What a merge of the work would meet, and the commands that would make it. Nothing is merged here."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rooms.home import command_lines, limits
from rooms.repositories import checkouts, git
from rooms.repositories.diffs import bases, reading
from rooms.repositories.diffs.bases import Base
from rooms.repositories.diffs.shadow import Shadow, Unreadable

UNCOMMITTED = "Some files are uncommitted, and a merge would miss them."


class Conflicts(NamedTuple):
    """The files that would conflict. None means that git could not tell."""

    with_base: list[str] | None
    with_checkouts: dict[Path, list[str] | None]


def conflicts(root: Path, base: Base, others: Iterable[Path]) -> Conflicts:
    """With the branch that the work is bound for and with other worktrees, as if everyone committed all now."""
    with reading.opened(root) as ours:
        work = _committed(ours)
        found: dict[Path, list[str] | None] = dict.fromkeys(others)
        for other in found:
            with suppress(Unreadable), reading.opened(other) as theirs:
                if theirs.checkout.repository == ours.checkout.repository:
                    theirs.borrow_from(ours.folder / "objects")
                    found[other] = _conflicting(theirs, work, _committed(theirs))
        target = next(iter(bases.commits(ours, base.refs).values()), "") if base.branch != ours.checkout.branch else ""
        return Conflicts(_conflicting(ours, work, target) if target else [], found)


def _committed(view: Shadow) -> str:
    """A commit of the work as it is, which exists only in the shadow."""
    dirty = [*reading.edited(view), *reading.untracked(view)][: reading.MAX_FILES]
    reading.stage(view, [path for path in dirty if (reading.size_of(view.root, path) or 0) <= reading.HUGE_BYTES])
    return view.commit(view.git("write-tree", "--missing-ok").strip(), *bases.commits(view, ["HEAD"]).values())


def _conflicting(view: Shadow, one: str, other: str) -> list[str] | None:
    options = ("--write-tree", "--name-only", "--no-messages", "--allow-unrelated-histories", "-z")
    try:
        _tree, *paths = view.git("merge-tree", *options, one, other, may_fail=True).split("\0")
    except git.NoAnswer:  # Before git 2.38, it has no such mode.
        return None
    return sorted(set(filter(None, paths)))


def commands(root: Path, base: Base, message: str, is_own: Callable[[str], bool]) -> list[str]:
    """For the person to run. Empty if the branch that the work is bound for has all of it."""
    with reading.opened(root) as view:
        here = ["git", "-C", str(root)]
        known = bases.commits(view, ["HEAD", *base.refs])
        head = known.pop("HEAD", "")
        steps = [[*here, *step] for step in _committing(view, head, message, is_own)]
        is_dirty = bool(steps)
        ref, tip = next(iter(known.items()), ("", ""))
        target = base.branch.partition("/")[2] if ref == f"refs/remotes/{base.branch}" else base.branch
        is_merged = bool(tip and head) and not is_dirty and not view.git("rev-list", "-1", head, f"^{tip}")
        if (target != view.checkout.branch or not target) and not is_merged:
            holder = _checkout_on(target, view)
            there = ["git", "-C", holder or str(view.checkout.main)]
            steps += [] if holder or not tip else [[*there, "switch", target]]
            steps.append([*there, "merge", _name_of_head(view, head, is_dirty)])
        return [command_lines.for_typing(step) for step in steps]


def how_to_commit(root: Path, base: Base, message: str, is_own: Callable[[str], bool] = lambda path: True) -> str:
    """A warning that ends in the command. Empty if all is committed, or the work is not in a worktree to be merged."""
    if not checkouts.locate(root).is_worktree:
        return ""
    with suppress(Unreadable), reading.opened(root) as view:
        head = bases.commits(view, ["HEAD"]).get("HEAD", "")
        if view.checkout.branch != base.branch and (steps := _committing(view, head, message, is_own)):
            command = " && ".join(command_lines.for_typing(["git", "-C", str(root), *step]) for step in steps)
            return limits.storable(f"{UNCOMMITTED} To commit them: {command}")
    return ""


def _committing(view: Shadow, head: str, message: str, is_own: Callable[[str], bool]) -> list[list[str]]:
    """What other tasks have left uncommitted in the same checkout stays so."""
    tracked = view.names(*reading.DIFF, "--name-only", "--no-renames", head, "--") if head else view.names("ls-files")
    new = reading.untracked(view)
    dirty = sorted({*tracked, *new})
    own = [path for path in dirty if is_own(path)]
    if not own:
        return []
    if own == dirty:
        return [["add", "-A"], ["commit", "-m", message]]
    adding = [path for path in new if is_own(path)]
    steps = [["add", "--", *adding]] if adding else []
    return [["--literal-pathspecs", *step] for step in (*steps, ["commit", "-m", message, "--", *own])]


def _checkout_on(branch: str, view: Shadow) -> str:
    for entry in view.ask_original("worktree", "list", "--porcelain").split("\n\n"):
        if f"branch refs/heads/{branch}" in (facts := entry.splitlines()):
            return facts[0].removeprefix("worktree ")
    return ""


def _name_of_head(view: Shadow, head: str, moves_first: bool) -> str:
    """Without a branch, a commit that is yet to be made can only be named by its worktree."""
    if view.ask_original("symbolic-ref", "-q", "HEAD"):
        return view.checkout.branch
    return f"worktrees/{view.own_folder.name}/HEAD" if moves_first and view.checkout.is_worktree else head
