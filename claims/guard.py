"""Whether a chat's tool call may go ahead. It applies to every chat but the holder's, joined or not.

`inspect` looks at the disk and may run git, so it is kept apart from `judge`, which uses the database.
"""

from dataclasses import dataclass, field
from pathlib import Path

from django.db.models import QuerySet

from claims import denials, leases, memory, paths, uncommitted
from claims.calls import ToolCall
from claims.models import Claim
from claims.paths import Place
from claims.shell.effects import Sweep
from rooms import agents, limits, lines
from rooms.prepared import prepared

_warned: memory.Recent[tuple[int, int]] = memory.Recent()


@dataclass
class Findings:
    changed: list[Place] = field(default_factory=list)
    swept: dict[Sweep, list[Place]] = field(default_factory=dict)
    only_reads: bool = False

    @property
    def places(self) -> list[Place]:
        return [*self.changed, *(place for places in self.swept.values() for place in places)]


@dataclass
class Claimed:
    """What is claimed, at a glance. Most calls come near none of it, and need no more from the database."""

    own: list[Place]
    others: list[Place]

    @classmethod
    def around(cls, call: ToolCall) -> "Claimed | None":
        rows = _places_by_chat()
        own = [Place(*fields) for chat_id, *fields in rows if chat_id == call.chat.pk]
        others = [Place(*fields) for chat_id, *fields in rows if chat_id != call.chat.pk]
        return cls(own, others) if rows else None

    def is_near(self, findings: Findings) -> bool:
        return any(
            held.covers(place) or held.mirrors(place) for held in self.own + self.others for place in findings.places
        )


@prepared
def _places_by_chat() -> QuerySet[Claim, tuple[int | None, str, str, str]]:
    return Claim.objects.values_list("agent__chat", "path", "checkout", "repository")


def held_by_others(call: ToolCall, claims: list[Claim]) -> list[Claim]:
    return [claim for claim in claims if claim.agent.chat_id != call.chat.pk]


def inspect(call: ToolCall, others: list[Place]) -> Findings:
    """What the call would plainly change."""
    claimed = [Path(place.path) for place in others]
    effects = call.effects(claimed)
    changed = list(dict.fromkeys(change.path for change in effects.changes))
    changed.sort(key=lambda path: not any(paths.covers(place.path, path) for place in others))
    findings = Findings(
        [paths.place(path, call.disk) for path in changed[: limits.PAGE]], only_reads=effects.only_reads
    )
    for sweep in list(dict.fromkeys(effects.sweeps))[: uncommitted.MAX_SWEEPS]:
        if endangered := uncommitted.endangered(sweep, claimed, call.disk)[: limits.PAGE]:
            findings.swept[sweep] = [paths.place(path, call.disk) for path in endangered]
    return findings


def judge(call: ToolCall, findings: Findings, claims: list[Claim]) -> str:
    """Why the call must not happen, if it must not. The holder's own edit renews its lease."""
    others = held_by_others(call, claims)
    if blocking := _in_the_way(call, others, findings.changed):
        return (
            f"Meat Proxy: {leases.describe(blocking, call.cwd)}. Do not change it by another route. "
            "Ask the holder to release it (meat-proxy `send`), wait for it (`claim` with a timeout), "
            "or work on something else. You will be told when it is free."
        )
    for sweep, places in findings.swept.items():
        if blocking := _in_the_way(call, others, places):
            files = lines.listed(paths.shown(place.path, call.cwd) for place in places)
            return (
                f"Meat Proxy: `{sweep.name}` would {sweep.harm} another agent's uncommitted work in {files}: "
                f"{leases.describe(blocking, call.cwd)}. Name your own files instead: `{sweep.instead}`. "
                "Or ask the holder to release it (meat-proxy `send`)."
            )
    for claim in claims:
        if claim not in others and any(map(claim.place.covers, findings.changed)):
            leases.renew(claim)
    return ""


def worktree_warnings(call: ToolCall, findings: Findings, others: list[Claim]) -> list[str]:
    """One for each claim on the same file in another worktree, the first time that this chat comes near it."""
    twins = leases.twins(others, findings.changed)
    return [f"Meat Proxy: {leases.warning(twin)}" for twin in twins if _warned.is_first((call.chat.pk, twin.pk))]


def _in_the_way(call: ToolCall, others: list[Claim], places: list[Place]) -> list[Claim]:
    """The claims that cover these places. The chat is remembered as wanting them."""
    blocking = [claim for claim in others if any(map(claim.place.covers, places)) and leases.holder_is_there(claim)]
    if blocking:
        names = agents.members_of(call.chat)
        nearest = next((name for name in names if name.room_id == blocking[0].agent.room_id), None)
        denied = [place.path for place in places if any(claim.place.covers(place) for claim in blocking)]
        denials.note(nearest or (names[0] if names else call.chat), denied[:10])
    return blocking
