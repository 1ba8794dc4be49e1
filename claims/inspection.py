"""What a tool call would plainly change. It reads the disk and may run git, on the machine where the chat is.

Nothing here imports Django: on another machine, the hook runs it.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from claims import paths, uncommitted
from claims.calls import ToolCall
from claims.claimed import ClaimedPaths
from claims.paths import Place
from rooms import limits


class Swept(NamedTuple):
    """A git command, and the claimed files whose uncommitted work it would harm."""

    name: str
    harm: str
    instead: str
    places: list[Place]
    doubt: str = ""  # Why it is not known for certain.

    def refusal(self, files: str, holders: str) -> str:
        if self.doubt:
            return (
                f"Meat Proxy: `{self.name}` may {self.harm} another agent's work in {files}, and that could not be "
                f"ruled out, because {self.doubt}: {holders}. {self.instead} "
                "Or ask the holder to release it (meat-proxy `send`)."
            )
        return (
            f"Meat Proxy: `{self.name}` would {self.harm} another agent's uncommitted work in {files}: "
            f"{holders}. Name your own files instead: `{self.instead}`. "
            "Or ask the holder to release it (meat-proxy `send`)."
        )


@dataclass
class Findings:
    changed: list[Place] = field(default_factory=list)
    swept: list[Swept] = field(default_factory=list)
    only_reads: bool = False

    @property
    def places(self) -> list[Place]:
        return [*self.changed, *(place for sweep in self.swept for place in sweep.places)]

    def on(self, machine: str) -> "Findings":
        """A machine does not get to say which one it is."""

        def there(places: list[Place]) -> list[Place]:
            return [place._replace(machine=machine) for place in places]

        swept = [sweep._replace(places=there(sweep.places)) for sweep in self.swept]
        return Findings(there(self.changed), swept, self.only_reads)


def inspect(call: ToolCall, held: Iterable[str | Path]) -> Findings:
    claimed = list(ClaimedPaths.of(held))

    def located(found: list[Path]) -> list[Place]:
        return [paths.place(path, call.disk.checkout(path)) for path in found[: limits.PAGE]]

    effects = call.effects(claimed)
    changed = list(dict.fromkeys(change.path for change in effects.changes))
    changed.sort(key=lambda path: not any(paths.covers(each, path) for each in claimed))
    findings = Findings(located(changed), only_reads=effects.only_reads)
    for sweep in list(dict.fromkeys(effects.sweeps))[: uncommitted.MAX_SWEEPS]:
        if endangered := uncommitted.endangered(sweep, claimed, call.disk):
            findings.swept.append(Swept(sweep.name, sweep.harm, sweep.instead, located(endangered)))
    return findings
