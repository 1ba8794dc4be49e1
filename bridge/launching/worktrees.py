"""Making and removing a worker's worktree and branch. It all runs git, so keep it off the database's thread."""

import os
import re
import shutil
from collections.abc import Container
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from rooms.home.refused import Refused
from rooms.repositories import checkouts, git

BRANCH_PREFIX = "meat-proxy/"
INCLUDE_FILE = ".worktreeinclude"
# Checking out a large repository, with its filters, can take minutes.
GIT_S = 600


class Base(NamedTuple):
    commit: str
    # Empty if the work begins on no branch.
    branch: str


class Place(NamedTuple):
    main: Path
    folder: Path
    branch: str

    @property
    def ref(self) -> str:
        return f"refs/heads/{self.branch}"


def ask(folder: Path, *arguments: str) -> str:
    try:
        printed, complaint = git.look(folder, arguments, GIT_S)
    except git.NoAnswer as error:
        complaint = str(error)
    if complaint:
        raise Refused(f"{complaint}.")
    return printed


def paths(folder: Path, *arguments: str) -> list[str]:
    return ask(folder, "ls-files", "-z", *arguments).split("\0")[:-1]


def commit_of(folder: Path, revision: str) -> str:
    """Empty if there is none."""
    arguments = ["rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}"]
    return (git.printed_by(folder, arguments, GIT_S) or "").strip()


def checkout_at(folder: Path) -> checkouts.Checkout:
    checkout = checkouts.locate(folder)
    if not (folder.is_dir() and (checkout.root / ".git").exists()):
        raise Refused(f"{folder} is not in a git repository. Launch from one, or run `git init` and commit first.")
    return checkout


def base_at(checkout: Path, revision: str) -> Base:
    if not (commit := commit_of(checkout, revision or "HEAD")):
        if revision:
            raise Refused(f"there is no commit {revision[:100]!r} in {checkout}. Give a branch, a tag or a commit.")
        ask(checkout, "rev-parse", "--git-dir")  # It may be git that is missing, or will not work here.
        raise Refused(f"{checkout} has no commit to make a worktree from. Commit first, or launch with --here.")
    named = ask(checkout, "rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", revision or "HEAD")
    branch = re.fullmatch(r"refs/(?:heads|remotes)/(.+)\n", named)
    return Base(commit, branch[1] if branch else "")


def free_place(main: Path, name: str, taken: Container[str]) -> Place:
    """Beside the repository, where its tools do not come across it. What is already there is never taken over."""
    stem = re.sub(r"\W+", "-", name).strip("-") or "worker"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    parent = (main.parent / f"{main.name}.worktrees").resolve()
    places = (Place(main, parent / each, BRANCH_PREFIX + each) for each in names)
    return next(
        place
        for place in places
        if not (os.path.lexists(place.folder) or str(place.folder) in taken or commit_of(main, place.ref))
    )


def is_intact(place: Place) -> bool:
    """Whether git, run in the folder, would find this worktree and not some repository around it."""
    found = checkouts.locate(place.folder)
    return found.is_worktree and (found.root, found.repository) == (place.folder, _repository(place))


def registered_head(place: Place) -> str:
    """The commit that git has the worktree down as being on, even if its folder is gone. Empty if it knows none."""
    lines = ask(place.main, "worktree", "list", "--porcelain").split("\n")
    entry = f"worktree {place.folder}"
    return lines[lines.index(entry) + 1].removeprefix("HEAD ") if entry in lines else ""


def make(place: Place, commit: str) -> None:
    """From its branch if that is still there, and else on a new one that begins at the commit."""
    if registered_head(place):
        remove(place)  # Only git's record of it is left.
    if commit_of(place.main, place.ref):
        _change(place, "worktree", "add", str(place.folder), place.branch)
    else:
        _change(place, "worktree", "add", "-b", place.branch, str(place.folder), commit)


def copy_included(source: Path, folder: Path) -> None:
    """Copy the untracked files that the source's .worktreeinclude names, in the patterns of a .gitignore."""
    if not (source / INCLUDE_FILE).is_file():
        return
    named = paths(source, "--others", "--ignored", f"--exclude-from={INCLUDE_FILE}")
    for name in sorted(named, key=lambda name: (source / name).is_symlink()):
        file, copy = source / name, folder / name
        real = Path(os.path.realpath(file))
        stays_inside = real.is_relative_to(source) and Path(os.path.realpath(copy)).is_relative_to(folder)
        if not stays_inside or os.path.lexists(copy):
            continue
        try:
            copy.parent.mkdir(parents=True, exist_ok=True)
            # A link leads to the worktree's own file, so that nothing is written through it to the source.
            if file.is_symlink() and (folder / real.relative_to(source)).exists():
                copy.symlink_to(os.path.relpath(real, file.parent))
            elif file.is_file():
                shutil.copy2(file, copy)
        except OSError as error:
            raise Refused(f"{name}, which {INCLUDE_FILE} names, could not be copied: {error.strerror}.") from None


def own_git_folder(folder: Path) -> Path:
    return Path(ask(folder, "rev-parse", "--absolute-git-dir").removesuffix("\n"))


def written_by_a_commit(place: Place) -> tuple[str, ...]:
    """Never all of .git, whose hooks and settings start programs outside any sandbox, nor the person's branches."""
    repository, own = _repository(place), own_git_folder(place.folder)
    branches = [repository / start / BRANCH_PREFIX for start in ("refs/heads", "logs/refs/heads")]
    if (repository / "refs/heads").is_dir():  # Not so in a reftable, where no branch can be opened up by itself.
        for folder in branches:
            folder.mkdir(parents=True, exist_ok=True)  # `git gc` removes it.
    return tuple(str(folder) for folder in (repository / "objects", *branches, own) if folder.is_dir())


def remove(place: Place) -> None:
    """With whatever it holds. git still refuses one that the person has locked."""
    if registered_head(place):
        _change(place, "worktree", "remove", "--force", str(place.folder))
    with suppress(OSError):  # Other workers' are in it.
        place.folder.parent.rmdir()


def remove_branch(place: Place) -> None:
    if commit_of(place.main, place.ref):
        _change(place, "branch", "-D", place.branch)


def _repository(place: Place) -> Path:
    return (place.main / ask(place.main, "rev-parse", "--git-common-dir").removesuffix("\n")).resolve()


def _change(place: Place, *arguments: str) -> None:
    """With no hooks. They are often kept in the checkout, where an agent could have written one."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    hookless = ["-c", f"core.hooksPath={os.devnull}", *arguments]
    try:
        complaint = git.run(place.main, hookless, environment=environment, timeout=GIT_S).complaint
    except git.NoAnswer as error:
        complaint = str(error)
    if complaint:
        said = " ".join(line for line in complaint.splitlines() if not line.startswith("Preparing"))
        raise Refused(f"`git {' '.join(arguments[:2])}` failed: {said[-2 * git.COMPLAINT_LENGTH :]}")
