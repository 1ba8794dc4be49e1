"""What a tool call would plainly change. It reads the disk and may run git, on the machine where the chat is.

Nothing here imports Django: on another machine, the hook runs it.
"""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from claims import paths
from claims.claimed import ClaimedPaths
from claims.guard import history, ignored, uncommitted
from claims.guard.calls import ToolCall
from claims.guard.disk import Disk
from claims.guard.history import Entries
from claims.paths import Place
from claims.shell import doubts
from claims.shell.effects import Doubt
from rooms.home import limits
from rooms.repositories.git import NoAnswer

log = logging.getLogger(__name__)

PATIENCE_S = 1.0  # A hook gives up after 1.6 s, and a late denial is no denial.
MAX_SWEPT = 10  # One is enough for a denial, unless its holder has gone.
NAME_YOUR_FILES = "Name only your own files, in a shorter command, or try again."


class Swept(NamedTuple):
    """A git command, or one in doubt, and the claimed files whose work it would harm."""

    name: str
    harm: str
    instead: str
    places: list[Place]
    doubt: str = ""  # Why it is not known for certain.

    def refusal(self, files: str, holders: str) -> str:
        if self.doubt:
            command = f"`{self.name}`" if self.name else "this command"
            risk = f"{command} may {self.harm} another agent's work in {files}, and that could not be ruled out"
            said = f"{risk}, because {self.doubt}: {holders}. {self.instead}"
        else:
            risk = f"`{self.name}` would {self.harm} another agent's uncommitted work in {files}"
            said = f"{risk}: {holders}. Name your own files instead: `{self.instead}`."
        return f"Meat Proxy: {said} Or ask the holder to release it (meat-proxy `send`)."


@dataclass
class Findings:
    changed: list[Place] = field(default_factory=list)
    swept: list[Swept] = field(default_factory=list)
    only_reads: bool = False
    # The stashes and commits that it takes away, and the latest ones where it may make some.
    undone: list[Entries] = field(default_factory=list)
    made: list[Entries] = field(default_factory=list)

    @property
    def places(self) -> list[Place]:
        return [*self.changed, *(place for sweep in self.swept for place in sweep.places)]

    def on(self, machine: str) -> "Findings":
        """A machine does not get to say which one it is."""

        def there(places: list[Place]) -> list[Place]:
            return [place._replace(machine=machine) for place in places]

        swept = [sweep._replace(places=there(sweep.places)) for sweep in self.swept]
        return Findings(there(self.changed), swept, self.only_reads, self.undone, self.made)


def inspect(call: ToolCall, held: Iterable[str | Path]) -> Findings:
    """Never raises: a fault leaves the claims around the call in doubt."""
    claimed, disk = ClaimedPaths.of(held), Disk(PATIENCE_S)
    findings = Findings()
    try:
        _look(call, claimed, disk, findings)
    except Exception:
        log.exception("A tool call could not be inspected")
        if call.command:
            doubt = doubts.about(call.command, Path(call.cwd), claimed, disk, doubts.FAULT)
        else:
            doubt = Doubt(doubts.FAULT, tuple(filter(claimed.covers, (Path(call.cwd, each) for each in call.edited))))
        findings.only_reads = False
        findings.swept += [_doubted(doubt, disk)] if doubt else []
    return findings


def _look(call: ToolCall, claimed: ClaimedPaths, disk: Disk, findings: Findings) -> None:
    effects = call.effects(claimed, disk)
    findings.only_reads = effects.only_reads
    changed = list(dict.fromkeys(change.path for change in effects.changes))
    if call.command:  # Whoever takes an editor to an ignored file does not think it is build output.
        changed = ignored.left_out(changed, claimed, disk)
    findings.changed = _located(sorted(changed, key=lambda path: not claimed.covers(path)), disk)
    in_doubt: list[Swept] = []
    for sweep in dict.fromkeys(effects.sweeps):
        if len(findings.swept) + len(in_doubt) >= MAX_SWEPT:
            break
        try:
            if endangered := uncommitted.endangered(sweep, claimed, disk):
                findings.swept.append(Swept(sweep.name, sweep.harm, sweep.instead, _located(endangered, disk)))
        except NoAnswer as error:
            reach = _located(uncommitted.in_reach(sweep, claimed, disk), disk)
            in_doubt.append(Swept(sweep.name, sweep.harm, NAME_YOUR_FILES, reach, str(error)))
    if effects.doubt and (reach_paths := ignored.left_out(list(effects.doubt.paths), claimed, disk)):
        in_doubt.append(_doubted(Doubt(effects.doubt.reason, tuple(reach_paths)), disk))
    findings.swept += in_doubt
    findings.undone = [history.undone(each, disk) for each in dict.fromkeys(effects.undoings)][: limits.PAGE]
    findings.made = [history.latest(kind, where, disk) for kind, where in effects.makes]


def _doubted(doubt: Doubt, disk: Disk) -> Swept:
    return Swept("", "change", NAME_YOUR_FILES, _located(list(doubt.paths), disk), doubt.reason)


def _located(found: list[Path], disk: Disk) -> list[Place]:
    """A name that is not UTF-8 fits neither a database nor JSON. With `?` in it, it is still in its folder."""
    places = (paths.place(path, disk.checkout(path)) for path in found[: limits.PAGE])
    return [
        Place._make(f.encode(errors="replace").decode() if isinstance(f, str) else f for f in place) for place in places
    ]
