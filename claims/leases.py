"""Taking, renewing and freeing claims."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import QuerySet

from claims import paths, wording
from claims.models import Claim, PendingClaim
from claims.paths import Place
from rooms import changes, chats, clock, limits, lines, names, pauses
from rooms.callers import Caller
from rooms.database import write
from rooms.mail import messages
from rooms.models import Agent, Message, Room
from rooms.prepared import prepared
from rooms.refused import Refused
from rooms.repositories.locators import OWN, Locator

DEFAULT_MINUTES = 20
# A forgotten claim must not block a whole working day.
MAX_MINUTES = 240
# The topic on which a claim taken or freed, or a change in the line for one, is announced.
CHANGED = "claims"


@dataclass(frozen=True)
class Request:
    """A claim that has been checked, and is yet to be granted."""

    agent: Agent
    wanted: list[Place]
    minutes: float

    @property
    def start(self) -> str:
        return paths.start_of(self.agent)


@dataclass(frozen=True)
class Granted:
    claims: list[Claim]
    twins: list[Claim]


def standing() -> list[Claim]:
    """Every claim in force. Any that has run out is freed here and its holder told, unless the holder is paused."""
    found = _every_claim()
    due = [claim for claim in found if claim.expires_at <= clock.now()]
    paused = pauses.among([claim.agent for claim in due])
    for claim in found:
        # More time left than was granted means that the clock was set back.
        if (claim in due and claim.agent in paused) or claim.time_left > timedelta(minutes=claim.minutes):
            renew(claim)
    if expired := [claim for claim in due if claim.agent not in paused]:
        with write():
            for agent, freed in free(Claim.objects.filter(pk__in=[c.pk for c in expired]), "expired: ").items():
                messages.notify(agent.room, f"Your claim on {freed} expired. Claim it again to go on.", [agent])
    return [claim for claim in found if claim not in expired]


@prepared
def _every_claim() -> QuerySet[Claim]:
    return Claim.objects.select_related("agent__room", "agent__chat").order_by("pk")


def in_line() -> list[PendingClaim]:
    """Everyone who is in line for a claim now, the first first."""
    return list(PendingClaim.objects.select_related("agent__room").filter(until__gt=clock.now()).order_by("pk"))


def in_rooms(rooms: Iterable[Room]) -> QuerySet[Claim]:
    """For showing. Unlike `standing`, it never writes."""
    return Claim.objects.select_related("agent__room").filter(agent__room__in=rooms, expires_at__gt=clock.now())


def holder_is_there(claim: Claim) -> bool:
    return not (claim.agent.chat and chats.end_if_gone(claim.agent.chat))


def twins(claims: Iterable[Claim], places: Sequence[Place]) -> list[Claim]:
    """The claims on the same files in other worktrees and clones."""
    return [claim for claim in claims if any(map(claim.place.mirrors, places))][: wording.MAX_DESCRIBED]


def request(agent: Agent, written: Sequence[str], minutes: float = DEFAULT_MINUTES, locator: Locator = OWN) -> Request:
    if not 0 < minutes <= MAX_MINUTES:
        raise Refused(f"minutes must be above 0 and at most {MAX_MINUTES}, not {minutes:g}. Claim again to extend.")
    if not 0 < len(written) <= limits.PAGE:
        raise Refused(f"paths must name from 1 to {limits.PAGE} files or folders. Claim a folder to cover many.")
    named = dict.fromkeys(paths.resolve(path, paths.start_of(agent), locator) for path in written)
    return Request(agent, [paths.place(path, locator.locate(path)) for path in named], minutes)


def grant(request: Request) -> Granted:
    """For the queue, once nothing is in the way. Claiming a path again extends it."""
    agent, minutes = request.agent, request.minutes
    lease = {"minutes": minutes, "expires_at": clock.now() + timedelta(minutes=minutes)}
    with write():
        taken = [
            Claim.objects.update_or_create(agent=agent, path=place.path, defaults=lease | place._asdict())
            for place in request.wanted
        ]
        if new := [claim for claim, created in taken if created]:
            messages.record_event(agent, Message.Kind.CLAIM, wording.listed(new, agent))
        met = (d.pk for d in agent.denials.all() if any(paths.overlap(d.path, place.path) for place in request.wanted))
        agent.denials.filter(pk__in=list(met)).delete()
        others = (claim for claim in standing() if not claim.agent.is_same_as(agent))
        changes.announce(CHANGED, changes.of_room(agent.room_id))
        return Granted([claim for claim, _ in taken], twins(others, request.wanted))


def renew(claim: Claim) -> None:
    claim.expires_at = clock.now() + timedelta(minutes=claim.minutes)
    with write():
        Claim.objects.filter(pk=claim.pk).update(expires_at=claim.expires_at)
        changes.announce(changes.of_room(claim.agent.room_id))


def release(agent: Agent, written: Sequence[str] = (), locator: Locator = OWN) -> str:
    """Free the agent's claims on or under these paths, or all of them. Returns what was freed, as a list in words."""
    if len(written) > limits.PAGE:
        raise Refused(f"paths may name at most {limits.PAGE} files or folders. Leave it out to release everything.")
    start = paths.start_of(agent)
    named = [paths.resolve(path, start, locator) for path in written]
    with write():
        held = list(agent.claims.all())
        chosen = [claim for claim in held if not named or any(paths.covers(path, claim.path) for path in named)]
        for path in named:
            if wider := next((c for c in held if c not in chosen and paths.covers(c.path, path)), None):
                raise Refused(
                    f"{paths.shown(path, start)} is part of your claim on {paths.shown(wider.path, start)}. "
                    "Release that, then claim what you still need."
                )
        return free(chosen).get(agent, "")


def holders_named(caller: Caller, me: str) -> list[Agent]:
    """Whose claims a release without a room is about: never those of another chat with the same name."""
    holders = Agent.objects.select_related("room").filter(key=names.key_of(names.agent_name(me)), chat=caller.chat)
    found = list(holders.filter(machine=caller.locator.machine, claims__expires_at__gt=clock.now()).distinct())
    if caller.chat is None and len(found) > 1:
        labels = lines.listed(agent.room.label for agent in found)
        raise Refused(f"{me} holds claims in several rooms: {labels}. Say which with `room`.")
    for agent in found:
        pauses.refuse_if_paused(agent)
    return found


def free(claims: Iterable[Claim], why: str = "") -> dict[Agent, str]:
    """Free these claims, with one line in each holder's room."""
    by_holder: dict[Agent, list[Claim]] = {}
    with write():
        for claim in claims:
            by_holder.setdefault(claim.agent, []).append(claim)
        freed = {agent: wording.listed(held, agent) for agent, held in by_holder.items()}
        for agent, held in by_holder.items():
            Claim.objects.filter(pk__in=[claim.pk for claim in held]).delete()
            messages.record_event(agent, Message.Kind.RELEASE, why + freed[agent])
            changes.announce(CHANGED)
    return freed


def free_for_human(claim: Claim) -> None:
    """The board's Free button."""
    with write():
        for agent, freed in free([claim], "freed by the human: ").items():
            messages.notify(agent.room, f"The human freed your claim on {freed}.", [agent])


def free_when_work_ends(agent: Agent, **_: object) -> str:
    count = agent.claims.count()
    agent.denials.all().delete()
    release(agent)
    return f"Your claims are freed ({count})." if count else ""


def renew_when_resumed(agent: Agent, **_: object) -> None:
    for claim in agent.claims.all():
        renew(claim)
