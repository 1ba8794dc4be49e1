"""Waiting for a claim: first come, first served, and never in a circle."""

import asyncio
from datetime import datetime, timedelta
from functools import cache, cached_property

from claims import denials, leases, paths, wording
from claims.claimed import ClaimedPaths
from claims.leases import Granted, Request
from claims.models import Claim, PendingClaim
from claims.paths import Place
from rooms import clock
from rooms.core import changes
from rooms.core.database import in_database, write
from rooms.home.refused import Refused
from rooms.mail import lines, troubles
from rooms.members import pauses
from rooms.models import Agent
from rooms.repositories.volumes import Folding

# One call waits 50 s by default. A model that then calls again has not left the line.
KEPT_IN_LINE = timedelta(minutes=2)
# So that a wait whose time has just run out is still in the line for its last look.
LAST_LOOK = timedelta(seconds=5)

# The topics on which a change in the line is announced, and that every waiter is to stand in it again.
LINE = "claims:line"
FORGOTTEN = "claims:forgotten"


async def claim(request: Request, timeout: float) -> Granted:
    """Take all of the paths or none, waiting so many seconds for them."""
    deadline = changes.deadline_in(timeout)
    until = clock.now() + timedelta(seconds=timeout) + LAST_LOOK if timeout else None
    topics, obstacle = (FORGOTTEN, changes.PAUSES, changes.of_agent(request.agent.pk)), LINE
    try:
        while True:
            # It needs all of its paths, so nothing can help it before this one obstacle has gone.
            with changes.watching(obstacle, *topics) as changed:
                outcome = await in_database(_try, request, until)
                if isinstance(outcome, Granted):
                    return outcome
                if outcome == obstacle and not await changes.park(changed, deadline):
                    until = None
                obstacle = outcome
    except (asyncio.CancelledError, Refused):
        if timeout:
            await asyncio.shield(in_database(_step_aside, request))
        raise


def forget_waits() -> None:
    """No wait survives the server that held it, but each may come back to its place. Another process's does at once."""
    with write():
        PendingClaim.objects.filter(until__gt=clock.now()).update(until=clock.now())
        changes.announce(leases.CHANGED, FORGOTTEN)


def look_again(**_: object) -> None:
    """A chat has stopped, and those who wait for its claims are to hear so."""
    changes.announce(FORGOTTEN)


def _try(request: Request, wait_until: datetime | None) -> Granted | str:
    """The claims, or the topic to watch while it waits. With no time to wait until, it is granted or refused."""
    leases.free_those_of_the_dead()
    return attempt(request, wait_until)


def attempt(request: Request, wait_until: datetime | None = None, advice: str = "") -> Granted | str:
    """The same for a rule that has looked for the dead itself, and may hold the write lock."""
    agent = request.agent
    with write():
        pauses.refuse_if_paused(agent)
        if not Agent.objects.filter(pk=agent.pk, chat=agent.chat_id, left_at=None).exists():
            raise Refused("you left the room while waiting, so nothing was claimed.")
        PendingClaim.objects.filter(until__lt=clock.now() - KEPT_IN_LINE).delete()
        own, line = _pending_for(request), Line()
        held = _claims_against(agent, request.wanted)
        ahead = [] if held else line.ahead_of(agent, request.wanted, own)
        if not (held or ahead):
            if own:
                own.delete()
                changes.announce(LINE)
            return leases.grant(request)
        holders = dict.fromkeys(claim.agent for claim in held)
        circle = next((holder for holder in holders if line.waits_for(holder, agent, claims_only=True)), None)
        news = " ".join(filter(None, troubles.for_sender(agent, holders).values()))
        if wait_until and not circle:
            _stand_in_line(request, own, wait_until)
            if not news:
                return leases.end_of(held[0]) if held else LINE
            own = _pending_for(request)
        denials.note(agent, [place.path for place in request.wanted])
    next_step = f"{advice or _advice(circle, own)} {news}".strip()
    raise Refused(f"{_obstacles(request, held, ahead)}. Nothing was claimed. {next_step}")


def _claims_against(agent: Agent, wanted: list[Place]) -> list[Claim]:
    """One that has ended is freed now, or its holder's next sign of work would bring it back beside the new one."""
    return leases.drop_ended([each for each in leases.overlapping(wanted, agent) if not each.agent.is_same_as(agent)])


class Line:
    """Who is waiting for what, and for whom, at one moment."""

    def __init__(self) -> None:
        self._holders_before = cache(lambda own: {claim.agent for claim in _claims_against(own.agent, own.wanted)})
        self._waiters_before = cache(lambda own: {each.agent for each in self._earlier(own.agent, own.wanted, own)})

    @cached_property
    def pending(self) -> list[PendingClaim]:
        return leases.in_line()

    def ahead_of(self, agent: Agent, wanted: list[Place], own: PendingClaim | None) -> list[PendingClaim]:
        """Those who asked first, except any who cannot go on until this agent has finished."""
        return [each for each in self._earlier(agent, wanted, own) if not self.waits_for(each.agent, agent)]

    def waits_for(self, waiter: Agent, holder: Agent, *, claims_only: bool = False) -> bool:
        """Whether one agent is held up by another, directly or through others."""
        reached, unvisited = {waiter}, [waiter]
        while unvisited:
            agent = unvisited.pop()
            for own in (each for each in self.pending if each.agent.is_same_as(agent)):
                blockers = self._holders_before(own) | (set() if claims_only else self._waiters_before(own))
                unvisited += blockers - reached
                reached |= blockers
        return any(agent.is_same_as(holder) for agent in reached)

    def _earlier(self, agent: Agent, wanted: list[Place], own: PendingClaim | None) -> list[PendingClaim]:
        mine = ClaimedPaths((place.path for place in wanted), Folding.ALL)

        def meets(place: Place) -> bool:
            return mine.touches(place.path) and any(map(place.overlaps, wanted))

        before = (each for each in self.pending if own is None or each.pk < own.pk)
        return [each for each in before if not each.agent.is_same_as(agent) and any(map(meets, each.wanted))]


def _pending_for(request: Request) -> PendingClaim | None:
    return next((each for each in request.agent.pending_claims.all() if set(each.wanted) == set(request.wanted)), None)


def _stand_in_line(request: Request, own: PendingClaim | None, until: datetime) -> None:
    if own is None or own.until < until:
        PendingClaim(own.pk if own else None, agent=request.agent, places=request.wanted, until=until).save()
        changes.announce(leases.CHANGED, LINE, changes.of_room(request.agent.room_id))


def _step_aside(request: Request) -> None:
    with write():
        if own := _pending_for(request):
            PendingClaim.objects.filter(pk=own.pk).update(until=clock.now())
            changes.announce(leases.CHANGED, LINE, changes.of_room(request.agent.room_id))


def _obstacles(request: Request, held: list[Claim], ahead: list[PendingClaim]) -> str:
    if held:
        return wording.describe(held, request.start)
    wanted = lines.listed(paths.shown(place.path, request.start) for place in ahead[0].wanted)
    return f"{ahead[0].agent.name} in {ahead[0].agent.room.label} asked first, and is waiting for {wanted}"


def _advice(circle: Agent | None, own: PendingClaim | None) -> str:
    if circle:
        return f"Waiting would deadlock: {circle.name} cannot go on until you release a claim of yours. Release first."
    if own:
        return "Call claim again now to keep your place in line, or work on something else until told that it is free."
    return "Ask the holder to release it, wait for it with `timeout`, or work on something else until told it is free."
