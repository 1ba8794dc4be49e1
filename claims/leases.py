"""Taking, finding, renewing and freeing claims. Finding one never writes."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from claims import paths, wording
from claims.claimed import ClaimedPaths
from claims.models import Claim, PendingClaim, above, beneath
from claims.paths import Place
from rooms import clock
from rooms.core import changes
from rooms.core.database import store, write
from rooms.home import limits
from rooms.home.refused import Refused
from rooms.mail import lines, messages, notices
from rooms.members import chats, pauses, presence, whereabouts
from rooms.members.callers import Caller
from rooms.models import Agent, Message, Room
from rooms.work import naming
from rooms.work.tasks import finding

DEFAULT_MINUTES = 20
# A forgotten claim must not block a whole working day.
MAX_MINUTES = 240
# Freeing this many at once takes a fraction of a second, for which nobody else can write.
MAX_HELD = 5_000
# The topic on which a claim taken or freed, or a change in the line for one, is announced.
CHANGED = "claims"
# What may have changed about a path that is claimed again.
WHERE = ("checkout", "repository", "origin", "folding", "inner_key")


@dataclass(frozen=True)
class Request:
    """A claim that has been checked, and is yet to be granted."""

    agent: Agent
    wanted: list[Place]
    minutes: float
    # Where nothing is yet: files to be made, or slips that would protect nothing.
    new: list[Path]

    @property
    def start(self) -> str:
        return paths.start_of(self.agent)


@dataclass(frozen=True)
class Granted:
    claims: list[Claim]
    twins: list[Claim]


def end_of(claim: Claim) -> str:
    """The topic on which it is announced that this one claim was freed."""
    return f"claim:{claim.pk}"


def covering(places: Sequence[Place]) -> list[Claim]:
    """The claims in force on these places, or on a folder that holds one."""
    found = _matching(above(place.path for place in places))
    return in_force([claim for claim in found if any(map(claim.place.covers, places))])


def near(places: Sequence[Place]) -> list[Claim]:
    """The claims in force that may cover these places, or be on the same files in another worktree or clone."""
    return in_force(_matching(above(place.path for place in places) | _mirroring(places)))


def overlapping(places: Sequence[Place], but: Agent | None = None) -> list[Claim]:
    """The claims on, around or in these places, with any whose time has just run out."""
    found = [place.path for place in places]
    candidates = _matching((above(found) | beneath(found)) & (~Q(agent=but) if but else Q()))
    return [claim for claim in candidates if any(map(claim.place.overlaps, places))]


def _mirroring(places: Sequence[Place]) -> Q:
    inner, checkouts = [place.in_checkout for place in places], {(place.machine, place.checkout) for place in places}
    same_files = above(inner, "inner_key") | beneath(inner, "inner_key")
    if len(checkouts) == 1:
        return same_files & ~Q(machine=places[0].machine, checkout=places[0].checkout)
    return same_files


def _matching(condition: Q) -> list[Claim]:
    # Asked to sort, a database may walk all the rows in order rather than use an index.
    return sorted(Claim.objects.select_related("agent__room", "agent__chat").filter(condition), key=lambda c: c.pk)


def in_force(claims: Sequence[Claim]) -> list[Claim]:
    """Those whose time has not run out, or whose holder is paused."""
    due = {claim for claim in claims if claim.time_left <= timedelta(0)}
    paused = set(pauses.among([claim.agent for claim in due]))
    return [claim for claim in claims if claim not in due or claim.agent in paused]


def in_line() -> list[PendingClaim]:
    """Everyone who is in line for a claim now, the first first."""
    return list(PendingClaim.objects.select_related("agent__room").filter(until__gt=clock.now()).order_by("pk"))


def in_rooms(rooms: Iterable[Room]) -> QuerySet[Claim]:
    """For showing. One that its holder's work may have kept is shown until `settle` has looked at it."""
    paused = pauses.one_covers("agent__")
    may_hold = Q(expires_at__gt=clock.now()) | Q(agent__chat__worked_at__gt=F("used_at")) | paused
    return Claim.objects.select_related("agent__room", "agent__chat").filter(may_hold, agent__room__in=rooms)


def with_a_holder(claims: Iterable[Claim]) -> list[Claim]:
    """Without those whose holder has died and is yet to be found out. It frees nothing."""
    is_gone = cache(presence.is_gone)
    return [claim for claim in claims if not is_gone(claim.agent)]


def twins(claims: Iterable[Claim], places: Sequence[Place]) -> list[Claim]:
    """The claims on the same files in other worktrees and clones."""
    return [claim for claim in claims if any(map(claim.place.mirrors, places))][: wording.MAX_DESCRIBED]


def request(agent: Agent, caller: Caller, written: Sequence[str], minutes: float) -> Request:
    """It reads the disk, and not the database."""
    if not 0 < minutes <= MAX_MINUTES:
        raise Refused(f"minutes must be above 0 and at most {MAX_MINUTES}, not {minutes:g}. Claim again to extend.")
    if not 0 < len(written) <= limits.PAGE:
        raise Refused(f"paths must name from 1 to {limits.PAGE} files or folders. Claim a folder to cover many.")
    named = paths.resolve(written, agent, caller)
    new = [] if agent.machine else [path for path in named if path.is_absolute() and not os.path.lexists(path)]
    return Request(agent, [paths.locate(path, caller) for path in named], minutes, new)


def grant(request: Request) -> Granted:
    """For the queue, once nothing is in the way. Claiming a path again extends it."""
    agent, wanted = request.agent, request.wanted
    with write():
        had = set(agent.claims.filter(path__in=[place.path for place in wanted]).values_list("path", flat=True))
        if agent.claims.count() + len(wanted) - len(had) > MAX_HELD:
            raise Refused(f"an agent may hold {MAX_HELD:,} claims. Release some, or claim their folder instead.")
        taken = Claim.objects.bulk_create(
            [Claim.on(place, agent, request.minutes) for place in wanted],
            update_conflicts=True,
            unique_fields=["agent", "path"],
            update_fields=[*WHERE, "minutes", "used_at", "expires_at"],
        )
        if new := [claim for claim in taken if claim.path not in had]:
            messages.record_event(agent, Message.Kind.CLAIM, wording.listed(new, agent))
        met = [d.pk for d in agent.denials.all() if any(paths.overlap(d.path, p.path, p.folding) for p in wanted)]
        agent.denials.filter(pk__in=met).delete()
        others = [claim for claim in _matching(_mirroring(wanted)) if not claim.agent.is_same_as(agent)]
        changes.announce(CHANGED, changes.of_room(agent.room_id))
        return Granted(taken, twins(in_force(others), wanted))


def renew(claims: Iterable[Claim]) -> None:
    """Their leases start afresh."""
    now = clock.now()
    _prolong({claim: now + claim.length for claim in claims}, used_at=now)


def _prolong(ends: dict[Claim, datetime], **fields: datetime) -> None:
    by_end = defaultdict(list)
    for claim, end in ends.items():
        by_end[end].append(claim.pk)
    for end, ids in by_end.items():
        with write():
            Claim.objects.filter(pk__in=ids).update(expires_at=end, **fields)
            changes.announce(*{changes.of_room(claim.agent.room_id) for claim in ends})


def settle() -> None:
    """For the background: free the claims that have ended, and store the new end of those that go on."""
    free_those_of_the_dead()
    now = clock.now()
    is_due, clock_was_set_back = Q(expires_at__lte=now), Q(used_at__gt=now)
    if not Claim.objects.filter(is_due | clock_was_set_back).exists():
        return
    with write():
        ends = {claim: claim.end_as_of(now) for claim in drop_ended(_matching(is_due | clock_was_set_back))}
        _prolong({claim: end for claim, end in ends.items() if end > now})
        renew(claim for claim, end in ends.items() if end <= now)  # Their holders are paused.


def free_those_of_the_dead() -> None:
    """A client that is killed says nothing. Call it before the write lock."""
    chats.end_the_dead(agents__in=Agent.objects.filter(Exists(Claim.objects.filter(agent=OuterRef("pk")))))


def drop_ended(claims: Sequence[Claim]) -> list[Claim]:
    """Free those that have run out, and tell their holders. Returns the rest."""
    with write():
        kept = set(in_force(claims))
        renew(claim for claim in kept if claim.used_at > clock.now())  # The clock was set back.
        for agent, freed in free([claim for claim in claims if claim not in kept], "expired: ").items():
            notices.tell(agent, f"Your claim on {freed} expired. Claim it again to go on.")
    return [claim for claim in claims if claim in kept]


def to_release(agent: Agent, caller: Caller, written: Sequence[str]) -> list[str]:
    """The real paths that a release names, read as a claim's are."""
    if len(written) > limits.PAGE:
        raise Refused(f"paths may name at most {limits.PAGE} files or folders. Leave it out to release everything.")
    return list(map(str, paths.resolve(written, agent, caller)))


def release(agent: Agent, named: Sequence[str] = ()) -> str:
    """Free the agent's claims on or under these paths, or all of them. Returns what was freed, as a list in words."""
    start = paths.start_of(agent)
    with write():
        held = _matching(Q(agent=agent) & (above(named) | beneath(named) if named else Q()))
        chosen = [c for c in held if not named or any(paths.covers(path, c.path, c.folding) for path in named)]
        for path in named:
            if wider := next((c for c in held if paths.covers(c.path, path, c.folding) and c not in chosen), None):
                raise Refused(
                    f"{paths.shown(path, start)} is part of your claim on {paths.shown(wider.path, start)}. "
                    "Release that, then claim what you still need."
                )
        return free(chosen).get(agent, "")


def holders_named(caller: Caller, me: str) -> list[Agent]:
    """Whose claims a release without a room is about: never those of another chat with the same name."""
    holders = Agent.objects.select_related("room").filter(key__in=naming.keys_meant(caller, me), chat=caller.chat)
    found = list(holders.filter(Exists(Claim.objects.filter(agent=OuterRef("pk"))), machine=caller.locator.machine))
    if caller.chat is None and len(found) > 1:
        labels = lines.listed(agent.room.label for agent in found)
        raise Refused(f"{me} holds claims in several rooms: {labels}. Say which with `room`.")
    for agent in found:
        pauses.refuse_if_paused(agent)
        store(agent, **whereabouts.of(caller, agent).fields_of(agent))
    return found


def free(claims: Iterable[Claim], why: str = "") -> dict[Agent, str]:
    """Free these claims, with one line in each holder's room. With a `why`, it was not the holder's wish."""
    by_holder: dict[Agent, list[Claim]] = {}
    with write():
        for claim in claims:
            by_holder.setdefault(claim.agent, []).append(claim)
        freed = {agent: wording.listed(held, agent) for agent, held in by_holder.items()}
        for agent, held in by_holder.items():
            Claim.objects.filter(pk__in=[claim.pk for claim in held]).delete()
            if why:
                ended = ClaimedPaths(claim.path for claim in held)
                left = [copy.pk for copy in agent.copies.filter(in_place=True) if ended.covers(copy.path)]
                agent.copies.filter(pk__in=left).update(left_by=agent)
            messages.record_event(agent, Message.Kind.RELEASE, why + freed[agent])
            changes.announce(CHANGED, *map(end_of, held))
    return freed


def free_for_human(claim: Claim) -> None:
    """The board's Free button."""
    with write():
        for agent, freed in free([claim], "freed by the human: ").items():
            notices.tell(agent, f"The human freed your claim on {freed}.")


def free_when_work_ends(agent: Agent, **_: object) -> str:
    """While it is in the room, a task's claims end with the task and not with an exchange."""
    agent.denials.all().delete()
    held = _matching(Q(agent=agent))
    for_tasks = finding.paths_held_by(agent) if held and agent.is_member else set()
    free(ended := [claim for claim in held if claim.path not in for_tasks])
    return f"Your claims are freed ({len(ended)})." if ended else ""


def renew_when_resumed(agent: Agent, **_: object) -> None:
    renew(agent.claims.all())
