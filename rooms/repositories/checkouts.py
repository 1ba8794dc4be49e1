"""Which repository a path belongs to. Read from git's own files: running git would cost more than a whole call."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rooms.home.config import config
from rooms.home.refused import Refused
from rooms.repositories import reftables, volumes, windows_paths

# Linux's PATH_MAX.
MAX_PATH = 4096
# Several times what nested packages reach. Each folder on a path costs a look at the disk.
MAX_DEPTH = 100
# What the HEAD file holds where the real one is in a reftable.
REFTABLE_HEAD = "ref: refs/heads/.invalid"
_REMOTE = re.compile(r'^\s*\[remote "([^"]+)"\][^[]*?^\s*url\s*=\s*"?([^\s"]+)', re.MULTILINE | re.IGNORECASE)
# With a scheme, or as scp writes it. The login, which may hold a token, and the port are left out.
_URL = re.compile(
    r"(?:\w[\w+]*://(?:[^/]*@)?(?P<host>[^/:]+)(?::\d*)?/|(?:[^/:]*@)?(?P<ssh>[^/:]{2,}):(?!//))(?P<path>.+)"
)


class Checkout(NamedTuple):
    """One working tree. A folder outside any repository stands for itself."""

    root: Path
    repository: Path
    main: Path
    branch: str = ""
    # Both are empty unless several machines share the server.
    origin: str = ""
    machine: str = ""
    # Only another machine sends these. For its own, the server looks when it needs one.
    birthmark: str = ""
    folding: int = volumes.Folding.NONE

    @property
    def is_worktree(self) -> bool:
        return self.root != self.main

    @property
    def key(self) -> str:
        """Its repository, told apart from one at the same path on another machine."""
        return f"{self.machine}:{self.repository}" if self.machine else str(self.repository)


def is_path(room: str) -> bool:
    """Whether a `room` argument is a path and not a label."""
    return room in (".", "..") or room.startswith("~") or "/" in room or "\\" in room


def real_path(written: str, start: str = "") -> Path:
    """The path with `~`, `..` and links resolved, spelled as on the disk. A relative one begins at `start`."""
    check_path(written)
    return volumes.real(absolute(joined(written, start), written))


def joined(written: str, start: str) -> Path:
    """Where a path that begins at `start` leads, by its text alone."""
    whole = os.path.expanduser(windows_paths.native(written))  # noqa: PTH111 - Path's raises for an unknown user
    return Path(windows_paths.native(start)) / whole


def check_path(written: str) -> None:
    if "\0" in written:
        raise Refused(f"the path {written[:200]!r} contains a NUL character. Remove it.")
    if len(written) > MAX_PATH:
        raise Refused(f"a path may have {MAX_PATH} characters, and this one has {len(written)}. Check it.")
    if (depth := sum(name not in ("", ".") for name in written.split("/"))) > MAX_DEPTH:
        raise Refused(f"a path may be {MAX_DEPTH} folders deep, and this one is {depth}. Check it.")


def absolute(path: Path, written: str) -> Path:
    if not path.is_absolute():
        raise Refused(f"{written!r} is relative, and your folder is not known. Give an absolute path.")
    return path


def locate(path: Path) -> Checkout:
    for root in _with_git(path):
        if git_folder := git_folder_of(root):
            shared = real_path(_first_line(git_folder / "commondir") or _usual_way_up(git_folder), str(git_folder))
            main = root if shared == git_folder else shared.parent if shared.name.startswith(".") else shared
            return Checkout(root, shared, main, _branch(git_folder), origin_of(shared) if config().is_shared else "")
    return of_folder(path.parent if os.path.isfile(path) else path)  # noqa: PTH113 - Path's raises on a long name


def of_folder(folder: Path) -> Checkout:
    return Checkout(folder, folder / ".git", folder)  # The same room as after a `git init` there.


def origin_of(repository: Path) -> str:
    """What it was cloned from, spelled one way, so that its clones can be told to belong together.

    That is `origin`, or else the first remote. Empty for a path, which means nothing on another machine.
    """
    file = repository / "config"
    try:
        remotes = _REMOTE.findall(file.read_text(encoding="utf-8-sig", errors="replace")) if file.is_file() else []
    except OSError:
        return ""
    url = dict(remotes).get("origin", remotes[0][1] if remotes else "")
    if not (parts := _URL.fullmatch(url)):
        return ""
    return f"{parts['host'] or parts['ssh']}/{parts['path'].strip('/').removesuffix('.git')}".lower()[:500]


def has_worktrees(repository: Path) -> bool:
    return any(repository.glob("worktrees/*/gitdir"))


def roots_of(repository: Path) -> list[Path]:
    """The main checkout and each worktree that git knows of."""
    links = ((_first_line(file), str(file.parent)) for file in repository.glob("worktrees/*/gitdir"))
    return [repository.parent, *(real_path(link, start).parent for link, start in links if link)]


def _usual_way_up(git_folder: Path) -> str:
    """Once the main checkout has been moved, a worktree points to a folder that is no longer there to say."""
    return "../.." if git_folder.parent.name == "worktrees" and not os.path.lexists(git_folder) else "."


def _branch(git_folder: Path) -> str:
    if (head := _first_line(git_folder / "HEAD")) == REFTABLE_HEAD:
        head = reftables.head(git_folder / "reftable")
    return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else head[:7]


def _with_git(path: Path) -> Iterator[Path]:
    """The folders around the path that hold a `.git`, innermost first. Making a Path of each would cost far more."""
    folder, inner = str(path), ""
    while folder != inner:
        if os.path.lexists(f"{folder}/.git"):
            yield Path(folder)
        folder, inner = os.path.dirname(folder), folder  # noqa: PTH120


def git_folder_of(root: Path) -> Path | None:
    marker = root / ".git"
    if os.path.isfile(marker / "HEAD"):  # noqa: PTH113
        return marker
    link = _first_line(marker)
    return real_path(link.removeprefix("gitdir: "), str(root)) if link.startswith("gitdir: ") else None


def _first_line(file: Path) -> str:
    if not os.path.isfile(file):  # noqa: PTH113 - opening a pipe would never return
        return ""
    try:
        with file.open(encoding="utf-8", errors="replace") as lines:
            return lines.readline(MAX_PATH).partition("\0")[0].strip()
    except OSError:
        return ""
