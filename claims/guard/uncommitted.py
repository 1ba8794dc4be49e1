"""Which claimed files hold work that a git command would discard or take along."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from claims.claimed import ClaimedPaths
from claims.guard import ignored
from claims.guard.disk import Disk
from claims.guard.pathspecs import exactly
from claims.shell.commands.patches import unquoted
from claims.shell.effects import Sweep, Work
from claims.shell.view import NOT_WORK
from rooms.repositories import windows_paths
from rooms.repositories.git import NoAnswer

# Git compares each file with each pathspec. Past this many, it is quicker to ask about the folder that holds them.
MAX_PATHSPECS = 50
MAX_RESOLVED = 1_000  # Each costs a look at the disk. With more, the whole checkout counts as in reach.


def endangered(sweep: Sweep, claimed: ClaimedPaths, disk: Disk) -> list[Path]:
    """Git itself reads the pathspecs, so they mean here what they will mean to the command. Raises NoAnswer."""
    if not (reach := in_reach(sweep, claimed, disk)):
        return []
    if sweep.only_in:
        return _overwritten(sweep, claimed, disk)
    found = _dry_run(sweep, disk) if sweep.dry_run else _with_work(sweep, reach, disk)
    work = _work_in(list(found), claimed, disk)
    return ignored.left_out(work, claimed, disk) if sweep.dry_run or Work.IGNORED in sweep.takes else work


def in_reach(sweep: Sweep, claimed: ClaimedPaths, disk: Disk) -> list[Path]:
    """What is claimed where the command works. This spares the usual `git add my/file` a run of git."""
    where = sweep.repository
    if not (where.options or disk.exists(where.top / ".git")):
        return []
    if (
        not sweep.pathspecs
        or len(sweep.pathspecs) > MAX_RESOLVED
        or any(set(spec) & set(":*?[") for spec in sweep.pathspecs)
    ):
        return list(claimed.parts_of(where.top))
    named = (disk.real(where.folder / windows_paths.native(spec)) for spec in sweep.pathspecs)
    return [part for path in named if path.is_relative_to(where.top) for part in claimed.parts_of(path)]


def _ask(sweep: Sweep, arguments: Sequence[str], disk: Disk) -> str:
    where = sweep.repository
    if not disk.is_folder(where.folder) and sweep.pathspecs:  # The command makes it first.
        return ""
    printed, failure = disk.git_answer(where.folder if sweep.pathspecs else where.top, [*where.options, *arguments])
    if failure:
        raise NoAnswer(failure)
    return printed


def _with_work(sweep: Sweep, reach: list[Path], disk: Disk) -> Iterator[Path]:
    top = sweep.repository.top
    narrowed = reach if len(reach) <= MAX_PATHSPECS else [Path(os.path.commonpath(reach))]
    arguments = ["status", "--porcelain", "-z", "--no-renames", "--ignore-submodules"]
    arguments += ["-uall" if sweep.takes & (Work.NEW | Work.IGNORED) else "-uno"]
    arguments += ["--ignored=matching"] * (Work.IGNORED in sweep.takes)
    pathspecs = sweep.pathspecs or exactly(narrowed)
    for name, work in _entries(_ask(sweep, [*arguments, "--", *pathspecs], disk)):
        is_another_checkout = name.endswith("/") and disk.exists(top / name / ".git")
        if work & sweep.takes and not is_another_checkout:
            yield top / name


def _dry_run(sweep: Sweep, disk: Disk) -> Iterator[Path]:
    start = sweep.repository.folder if sweep.pathspecs else sweep.repository.top
    for line in _ask(sweep, [*sweep.dry_run, "--", *sweep.pathspecs], disk).splitlines():
        if not line.startswith(("Would skip ", "Would refuse ")):
            yield Path(os.path.normpath(start / unquoted(line.removeprefix("Would remove "))))


def _overwritten(sweep: Sweep, claimed: ClaimedPaths, disk: Disk) -> list[Path]:
    """Untracked work in the way of a revision's files. A revision that git does not know yet has none."""
    where = sweep.repository
    arguments = ["diff", "-z", "--name-only", "--no-renames", "--diff-filter=D", "--cached", "--end-of-options"]
    arriving = (disk.git(where.top, [*where.options, *arguments, sweep.only_in, "--"]) or "").split("\0")
    in_the_way = [path for name in arriving if name and claimed.covers(path := where.top / name) and disk.exists(path)]
    if in_the_way and Work.NEW not in sweep.takes:
        are_ignored = ClaimedPaths(_with_work(sweep, in_the_way, disk))
        in_the_way = list(filter(are_ignored.covers, in_the_way))
    return ignored.left_out(in_the_way, claimed, disk)


def _work_in(found: list[Path], claimed: ClaimedPaths, disk: Disk) -> list[Path]:
    """Git lists a whole folder as one entry where it can."""
    work = []
    for path in found:
        if (around := claimed.covering(path)) and NOT_WORK.isdisjoint(path.parts[len(around[0].parts) :]):
            work.append(path)
        work += [inner for inner in claimed.within(path) if inner != path and disk.exists(inner)]
    return work


def _entries(status: str) -> Iterator[tuple[str, Work]]:
    for entry in filter(None, status.split("\0")):
        index, tree, name = entry[0], entry[1], entry[3:]
        if index in "?!":
            yield name, Work.NEW if index == "?" else Work.IGNORED
        else:
            yield name, (Work.STAGED if index != " " else Work(0)) | (Work.UNSTAGED if tree != " " else Work(0))
