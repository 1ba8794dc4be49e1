"""How git's rules note what a command would do."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from claims.shell.call import Call, Options
from claims.shell.commands.git.settings import chosen, repository, submodules
from claims.shell.effects import UNKNOWN, Sweep, Undoing, Work

FROM_FILE = "--pathspec-from-file"
RECURSION = "--recurse-submodules --no-recurse-submodules"


@dataclass(frozen=True)
class Harm:
    what: str
    instead: str

    def note(
        self,
        call: Call,
        name: str,
        takes: Work,
        pathspecs: Sequence[str] = (),
        only_in: str = "",
        dry_run: Sequence[str] = (),
    ) -> None:
        call.may_write_more()
        known = tuple(spec for spec in pathspecs if spec and UNKNOWN not in spec)
        # Exclusions on their own would mean "everything else".
        if len(known) < len(pathspecs) and (not known or any(spec.startswith(":") for spec in pathspecs)):
            return
        if (where := repository(call)) and UNKNOWN not in only_in + "".join(dry_run):
            call.effects.sweeps.append(
                Sweep(name, self.what, self.instead, where, takes, known, only_in, tuple(dry_run))
            )


DISCARDS = Harm("discard", "git restore -- <your files>")
STASHES = Harm("stash away", "git stash push -- <your files>")
CLEANS = Harm("delete", "git clean -f -- <your files>")
STAGES = Harm("stage", "git add -- <your files>")
COMMITS = Harm("commit", "git commit -m <message> -- <your files>")


def pathspecs(call: Call, options: Options, operands: list[str]) -> list[str]:
    file = options.last(FROM_FILE)
    return operands if file is None else call.contents(file)().splitlines() or [UNKNOWN]


def in_submodules(call: Call, within: Sequence[str] = (), *, recursive: bool = True) -> list[Call]:
    """The call as if it ran in each submodule, or in those at or beneath the words."""
    where, wanted = repository(call), [call.path(word) for word in within]
    found = submodules(call, where.top, recursive=recursive) if where else []
    return [
        replace(call, cwd=each)
        for each in found
        if not within or any(path and each.is_relative_to(path) for path in wanted)
    ]


def discard_in_submodules(call: Call, name: str, options: Options, within: Sequence[str] = ()) -> None:
    inner = in_submodules(call, within)
    if inner and chosen(call, options, "recurse-submodules", "submodule.recurse"):
        for each in inner:
            DISCARDS.note(each, name, Work.TRACKED)


def overwrites_ignored(call: Call, name: str, revision: str) -> None:
    """Git refuses to overwrite any other uncommitted work with a revision's file."""
    DISCARDS.note(call, name, Work.IGNORED, only_in=revision)


def makes(call: Call, kind: str) -> None:
    if where := repository(call):
        call.effects.makes.add((kind, where))


def undoes(call: Call, name: str, kind: str, selection: Sequence[str], *, anywhere: bool = True) -> None:
    if (where := repository(call)) and UNKNOWN not in "".join(selection):
        call.effects.undoings.append(Undoing(name, kind, where, tuple(selection), anywhere))


def rewinds(call: Call, name: str, target: str) -> None:
    """The checkout's branch loses the commits after `target`. Those that this same script made are its own."""
    if not (where := repository(call)) or target.startswith("-"):
        return
    head, own = call.earlier.heads.get(where.top, "HEAD"), call.earlier.commits.get(where.top, 0)
    if back := re.fullmatch(r"(?:HEAD|@)((?:~\d{0,6}|\^)*)", target):
        steps = sum(int(count or 1) for count in re.findall(r"[~^](\d*)", back[1]))
        call.earlier.commits[where.top] = max(own - steps, 0)
        selection = [f"-{steps - own}", "--first-parent", head] if steps > own else []
    else:
        selection = [head, f"^{target}"]
    if selection:
        undoes(call, name, "commit", selection, anywhere=False)


def switches(call: Call, revision: str) -> None:
    if where := repository(call):
        call.earlier.heads[where.top], call.earlier.commits[where.top] = revision, 0
