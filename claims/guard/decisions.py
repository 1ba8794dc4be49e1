"""Whether a chat's tool call may go ahead. It applies to every chat but the holder's, joined or not.

Deciding only reads, so that it works on a full disk or a locked database. What is to be written is in `record`.
"""

from dataclasses import dataclass, field

from claims import denials, leases, paths, wording
from claims.guard import memory
from claims.guard.calls import ToolCall
from claims.guard.inspection import Findings
from claims.known import Known
from claims.models import Claim
from claims.paths import Place
from rooms.mail import lines
from rooms.members import agents
from rooms.models import Chat

# A chat that was denied more paths than this is waiting for the first of them too.
MAX_REMEMBERED = 10
INSTEAD = (
    "Do not change it by another route. Ask the holder to release it (meat-proxy `send`), "
    "wait for it (`claim` with a timeout), or work on something else. You will be told when it is free."
)

_warned = memory.Said()
known = Known()


@dataclass
class Decision:
    denial: str = ""
    warnings: list[str] = field(default_factory=list)
    # The first claim in the way, and the paths that the chat was kept from.
    obstacle: Claim | None = None
    denied: list[str] = field(default_factory=list)
    # The chat's own claims that the call writes to.
    used: list[Claim] = field(default_factory=list)
    # What the call would change, if the guard had reason to look.
    findings: Findings | None = None

    def record(self, chat: Chat) -> None:
        """The holder's own edit renews its lease, and a chat that was denied is remembered as wanting the paths."""
        if self.used:
            leases.renew(self.used)
        if self.obstacle:
            members = agents.members_of(chat)
            nearest = next((agent for agent in members if agent.room_id == self.obstacle.agent.room_id), None)
            denials.note(nearest or (members[0] if members else chat), self.denied[:MAX_REMEMBERED])


def held_by_others(call: ToolCall, claims: list[Claim]) -> list[Claim]:
    return [claim for claim in claims if not _is_held_by(call.chat, claim)]


def _is_held_by(chat: Chat, claim: Claim) -> bool:
    """By what its client calls it, since a chat has no row before its first hook is recorded."""
    holder = claim.agent.chat
    return holder is not None and holder.identity == chat.identity


def judge(call: ToolCall, findings: Findings) -> Decision:
    claims = leases.near([place.down_to(known.latest.depth) for place in findings.changed])  # Each folder costs a key.
    others = held_by_others(call, claims)
    if blocking := _in_the_way(others, findings.changed):
        return _denied(f"Meat Proxy: {wording.describe(blocking, call.cwd)}. {INSTEAD}", blocking, findings.changed)
    for sweep in findings.swept:
        if blocking := _in_the_way(held_by_others(call, leases.covering(sweep.places)), sweep.places):
            files = lines.listed(paths.shown(place.path, call.cwd) for place in sweep.places)
            return _denied(sweep.refusal(files, wording.describe(blocking, call.cwd)), blocking, sweep.places)
    # One warning for each claim on the same file in another working tree, the first time that this chat comes near it.
    twins = leases.twins(others, findings.changed)
    untold = [twin for twin in twins if _warned.is_first((call.chat.session_id, twin.pk))]
    warnings = [f"Meat Proxy: {wording.twin_warning(twin, call.chat.machine)}" for twin in untold]
    used = [each for each in claims if _is_held_by(call.chat, each) and any(map(each.place.covers, findings.changed))]
    return Decision(warnings=warnings, used=used)


def _in_the_way(others: list[Claim], places: list[Place]) -> list[Claim]:
    return leases.with_a_holder(claim for claim in others if any(map(claim.place.covers, places)))


def _denied(reason: str, blocking: list[Claim], places: list[Place]) -> Decision:
    denied = [place.path for place in places if any(claim.place.covers(place) for claim in blocking)]
    return Decision(reason, obstacle=blocking[0], denied=denied)
