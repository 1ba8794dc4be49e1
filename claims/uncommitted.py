"""Which claimed files hold work that a git command would discard or take along."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from claims.disk import Disk
from claims.shell.effects import Sweep, Work

# Each can cost a run of git, and no real command has more.
MAX_SWEEPS = 10


def endangered(sweep: Sweep, claimed: Sequence[Path], disk: Disk) -> list[Path]:
    """Git itself reads the pathspecs, so globs and exclusions mean here what they will mean to the command."""
    top = disk.checkout(sweep.folder).root
    held = [path for path in claimed if overlap(path, top) and could_reach(sweep, path, disk)]
    if not held:
        return []
    # Git lists a folder of new files as one entry unless asked for all, which is how `git clean` sees it too.
    untracked = "all" if Work.IN_UNTRACKED_FOLDER in sweep.takes else "normal" if sweep.takes & Work.NEW else "no"
    pathspecs = sweep.pathspecs or [f":(literal){max(path, top)}" for path in held]
    arguments = ["status", "--porcelain", "-z", "--no-renames", "--ignore-submodules", f"-u{untracked}", "--"]
    status = disk.git(sweep.folder, [*arguments, *pathspecs]) or ""
    paths = (top / name for name, work in uncommitted(status) if work & sweep.takes)
    return [path for path in paths if any(path.is_relative_to(claim) for claim in held)]


def could_reach(sweep: Sweep, claimed: Path, disk: Disk) -> bool:
    """Spares the usual `git add my/file` a run of git."""
    return not sweep.pathspecs or any(
        set(spec) & set(":*?[") or overlap(disk.real(sweep.folder / spec), claimed) for spec in sweep.pathspecs
    )


def overlap(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)


def uncommitted(status: str) -> Iterator[tuple[str, Work]]:
    for entry in filter(None, status.split("\0")):
        index, tree, name = entry[0], entry[1], entry[3:]
        if index == "?":
            yield name, Work.IN_UNTRACKED_FOLDER if name.endswith("/") else Work.UNTRACKED
        else:
            yield name, (Work.STAGED if index != " " else Work(0)) | (Work.UNSTAGED if tree != " " else Work(0))
