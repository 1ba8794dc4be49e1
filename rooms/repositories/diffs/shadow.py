"""A throw-away git folder that stands in for a checkout's own.

It borrows the objects and copies the index, but has none of the configuration that names programs: filters, diff and
merge drivers, hooks, fsmonitor. Whatever git locks or writes, it does so here.
"""

import os
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rooms.home.refused import Refused
from rooms.repositories import checkouts, git
from rooms.repositories.checkouts import Checkout

# For all the commands of one reading. A client gives up on a silent call after 60 s.
TIMEOUT_S = 40
# The person's settings that decide what counts as a change. None names a program.
CARRIED_OVER = (
    r"^(core\.(autocrlf|eol|filemode|symlinks|ignorecase|precomposeunicode|excludesfile|attributesfile|trustctime"
    r"|checkstat|longpaths)|extensions\.objectformat)$"
)
OWN_SETTINGS = ("core.quotepath=false", "core.safecrlf=false", "core.fsync=none", "core.compression=0")
# A repository must not be able to hide a text file's changes by calling it binary.
OWN_ATTRIBUTES = b"\n* !diff !filter\n"
COMMITTER = {f"GIT_{who}_{what}": "shadow" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}


class Unreadable(Refused):
    """There is no diff to show. The text says why."""


class Gone(Unreadable):
    """The checkout has been removed."""


class Shadow:
    def __init__(self, checkout: Checkout, own_folder: Path, folder: Path) -> None:
        self.checkout, self.root, self.folder = checkout, checkout.root, folder
        self.own_folder = own_folder
        self._deadline = time.monotonic() + TIMEOUT_S
        found = self.ask_original("config", "-z", "--get-regexp", CARRIED_OVER).split("\0")
        settings = {name: value if given else "true" for name, given, value in (each.partition("\n") for each in found)}
        self._lay_out(settings.pop("extensions.objectformat", "sha1"))
        carried = [f"{name}={value}" for name, value in settings.items() if name]
        self._options = [word for setting in (*carried, *OWN_SETTINGS) for word in ("-c", setting)]
        self._environment = git.plain_environment() | COMMITTER
        self._environment |= {"GIT_DIR": str(folder), "GIT_WORK_TREE": str(self.root), "GIT_LITERAL_PATHSPECS": "1"}
        self._environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}

    def git(self, *arguments: str, given: Iterable[str] = (), may_fail: bool = False) -> str:
        """`given` goes to its input, each ended by a NUL. With `may_fail`, status 1 is an answer and no error."""
        data = "".join(f"{each}\0" for each in given).encode(errors="surrogateescape")
        done = git.execute(self.root, [*self._options, *arguments], self._environment, self._time_left, data)
        if done.returncode not in (0, int(may_fail)):
            complaint = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise git.NoAnswer(f"git failed ({complaint[: git.COMPLAINT_LENGTH]})")
        return done.stdout.decode(errors="surrogateescape")

    def names(self, command: str, *arguments: str) -> list[str]:
        return list(dict.fromkeys(filter(None, self.git(command, "-z", *arguments).split("\0"))))

    def ask_original(self, *arguments: str, given: str = "") -> str:
        """For refs and settings, which only the real git folder has. Empty if git says no."""
        return git.look(self.root, arguments, self._time_left, given).printed

    def commit(self, tree: str, *parents: str) -> str:
        return self.git("commit-tree", "-m", "work", *(f"-p{parent}" for parent in parents), tree).strip()

    def sizes_of(self, ids: Iterable[str]) -> dict[str, int]:
        asked = "".join(f"{each}\n" for each in ids)
        answers = (
            self.ask_original("cat-file", "--batch-check=%(objectname) %(objectsize)", given=asked) if asked else ""
        )
        return {name: int(size) for name, size in map(str.split, answers.splitlines()) if size.isdecimal()}

    def take_all_for_binary(self) -> None:
        self._append("info/attributes", b"* -diff\n")

    def borrow_from(self, objects: Path) -> None:
        self._append("objects/info/alternates", os.fsencode(objects) + b"\n")

    def _append(self, name: str, line: bytes) -> None:
        with (self.folder / name).open("ab") as file:
            file.write(line)

    @property
    def _time_left(self) -> float:
        return self._deadline - time.monotonic()

    def _lay_out(self, object_format: str) -> None:
        shared, own_folder = self.checkout.repository, self.own_folder
        for name in ("objects/info", "refs", "info"):
            (self.folder / name).mkdir(parents=True)
        (self.folder / "HEAD").write_text("ref: refs/heads/shadow\n")
        extension = "[extensions]\nobjectformat = sha256\n" if object_format == "sha256" else ""
        (self.folder / "config").write_text(f"[core]\nrepositoryformatversion = 1\n{extension}")
        self.borrow_from(shared / "objects")
        copied = {name: shared / name for name in ("info/exclude", "info/attributes", "shallow")}
        copied |= {file.name: file for file in (own_folder / "index", *own_folder.glob("sharedindex.*"))}
        for name, file in copied.items():
            if file.is_file():
                # With its time, by which git knows the files that were written in the same instant as the index.
                shutil.copy2(file, self.folder / name)
        self._append("info/attributes", OWN_ATTRIBUTES)


@contextmanager
def of(root: Path) -> Iterator[Shadow]:
    """Raises Unreadable, also for whatever git fails at inside the block."""
    if not root.is_dir():
        raise Gone(f"the checkout {root} is gone.")
    own_folder = checkouts.git_folder_of(root)
    if not (own_folder and own_folder.is_dir()):  # Git would go on to the repository around it, and show that.
        raise Unreadable(f"{root} is not a git checkout, so there is nothing to compare it with.")
    try:
        with tempfile.TemporaryDirectory(prefix="meat-proxy-diff-") as folder:
            yield Shadow(checkouts.locate(root), own_folder, Path(folder))
    except (git.NoAnswer, OSError) as error:
        raise Unreadable(f"the changes in {root} cannot be read: {error}.") from None
