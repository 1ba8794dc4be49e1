"""Whether a chat's tool call may go ahead. It applies to every chat but the holder's, joined or not."""

from dataclasses import dataclass

from django.db.models import QuerySet

from claims import denials, leases, memory, paths, wording
from claims.calls import ToolCall
from claims.inspection import Findings
from claims.models import Claim
from claims.paths import Place
from rooms import agents, lines
from rooms.prepared import prepared

_warned: memory.Recent[tuple[int, int]] = memory.Recent()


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

    def by_others_on(self, machine: str) -> list[Place]:
        return [place for place in self.others if place.machine == machine]

    def is_near(self, findings: Findings) -> bool:
        return any(
            held.covers(place) or held.mirrors(place) for held in self.own + self.others for place in findings.places
        )


@prepared
def _places_by_chat() -> QuerySet[Claim, tuple[int | None, str, str, str, str, str]]:
    return Claim.objects.values_list("agent__chat", "path", "checkout", "repository", "origin", "machine")


def held_by_others(call: ToolCall, claims: list[Claim]) -> list[Claim]:
    return [claim for claim in claims if claim.agent.chat_id != call.chat.pk]


def judge(call: ToolCall, findings: Findings, claims: list[Claim]) -> str:
    """Why the call must not happen, if it must not. The holder's own edit renews its lease."""
    others = held_by_others(call, claims)
    if blocking := _in_the_way(call, others, findings.changed):
        return (
            f"Meat Proxy: {wording.describe(blocking, call.cwd)}. Do not change it by another route. "
            "Ask the holder to release it (meat-proxy `send`), wait for it (`claim` with a timeout), "
            "or work on something else. You will be told when it is free."
        )
    for sweep in findings.swept:
        if blocking := _in_the_way(call, others, sweep.places):
            files = lines.listed(paths.shown(place.path, call.cwd) for place in sweep.places)
            return (
                f"Meat Proxy: `{sweep.name}` would {sweep.harm} another agent's uncommitted work in {files}: "
                f"{wording.describe(blocking, call.cwd)}. Name your own files instead: `{sweep.instead}`. "
                "Or ask the holder to release it (meat-proxy `send`)."
            )
    for claim in claims:
        if claim not in others and any(map(claim.place.covers, findings.changed)):
            leases.renew(claim)
    return ""


def worktree_warnings(call: ToolCall, findings: Findings, others: list[Claim]) -> list[str]:
    """One for each claim on the same file in another working tree, the first time that this chat comes near it."""
    new = (twin for twin in leases.twins(others, findings.changed) if _warned.is_first((call.chat.pk, twin.pk)))
    return [f"Meat Proxy: {wording.twin_warning(twin, call.chat.machine)}" for twin in new]


def _in_the_way(call: ToolCall, others: list[Claim], places: list[Place]) -> list[Claim]:
    """The claims that cover these places. The chat is remembered as wanting them."""
    blocking = [claim for claim in others if any(map(claim.place.covers, places)) and leases.holder_is_there(claim)]
    if blocking:
        members = agents.members_of(call.chat)
        nearest = next((agent for agent in members if agent.room_id == blocking[0].agent.room_id), None)
        denied = [place.path for place in places if any(claim.place.covers(place) for claim in blocking)]
        denials.note(nearest or (members[0] if members else call.chat), denied[:10])
    return blocking
