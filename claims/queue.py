"""Waiting for a claim: first come, first served, and never in a circle."""

import asyncio
from dataclasses import dataclass
from datetime import datetime, timedelta

from claims import denials, leases, paths
from claims.leases import Granted, Request
from claims.models import Claim, Turn
from claims.paths import Place
from rooms import changes, clock, lines, pauses
from rooms.database import in_database, write
from rooms.models import Agent
from rooms.refused import Refused

# One call waits 50 s by default. A model that then calls again has not left the line.
PLACE_KEPT = timedelta(minutes=2)
# So that a wait whose time has just run out is still in the line for its last look.
LAST_LOOK = timedelta(seconds=5)


async def claim(request: Request, timeout: float) -> Granted:
    """Take all of the paths or none, waiting so many seconds for them."""
    deadline = changes.deadline_in(timeout)
    until = clock.now() + timedelta(seconds=timeout) + LAST_LOOK if timeout else None
    with changes.watching(leases.CHANGED, changes.PAUSES, changes.of_agent(request.agent.pk)) as changed:
        try:
            while not (taken := await in_database(_try, request, until)):
                if not await changes.park(changed, deadline):
                    until = None
        except (asyncio.CancelledError, Refused):
            if timeout:
                await asyncio.shield(in_database(_step_aside, request))
            raise
    return taken


def forget_waiters() -> None:
    """No wait survives the server that held it, but each may come back to its place. Another process's does at once."""
    with write():
        Turn.objects.filter(until__gt=clock.now()).update(until=clock.now())
        changes.announce(leases.CHANGED)


def _try(request: Request, wait_until: datetime | None) -> Granted | None:
    """None while it is still to wait. With no time to wait until, it is granted or refused."""
    agent = request.agent
    with write():
        pauses.refuse_if_paused(agent)
        if not Agent.objects.filter(pk=agent.pk, chat=agent.chat_id, left_at=None).exists():
            raise Refused("you left the room while waiting, so nothing was claimed.")
        Turn.objects.filter(until__lt=clock.now() - PLACE_KEPT).delete()
        own = _turn_of(request)
        line = Line(leases.standing(), leases.waiting())
        held = [claim for claim in line.claims_against(agent, request.wanted) if leases.holder_is_there(claim)]
        ahead = line.ahead_of(agent, request.wanted, own)
        if not (held or ahead):
            if own:
                own.delete()
            return leases.grant(request)
        circle = next((claim.agent for claim in held if line.waits_for(claim.agent, agent, claims_only=True)), None)
        if wait_until and not circle:
            _stand_in_line(request, own, wait_until)
            return None
        denials.note(agent, [place.path for place in request.wanted])
    raise Refused(f"{_obstacles(request, held, ahead)}. Nothing was claimed. {_way_on(circle, own)}")


@dataclass
class Line:
    """Who holds what, and who is waiting for what, at one moment."""

    claims: list[Claim]
    turns: list[Turn]

    def claims_against(self, agent: Agent, wanted: list[Place]) -> list[Claim]:
        others = (claim for claim in self.claims if not leases.same_holder(claim.agent, agent))
        return [claim for claim in others if any(map(claim.place.overlaps, wanted))]

    def ahead_of(self, agent: Agent, wanted: list[Place], own: Turn | None) -> list[Turn]:
        """Those who asked first, except any who cannot go on until this agent has finished."""
        return [turn for turn in self._earlier(agent, wanted, own) if not self.waits_for(turn.agent, agent)]

    def waits_for(self, waiter: Agent, holder: Agent, *, claims_only: bool = False) -> bool:
        """Whether one agent is held up by another, directly or through others."""
        reached, unvisited = {waiter}, [waiter]
        while unvisited:
            agent = unvisited.pop()
            for turn in (turn for turn in self.turns if leases.same_holder(turn.agent, agent)):
                blockers = {claim.agent for claim in self.claims_against(agent, turn.wanted)}
                if not claims_only:
                    blockers |= {earlier.agent for earlier in self._earlier(agent, turn.wanted, turn)}
                unvisited += blockers - reached
                reached |= blockers
        return any(leases.same_holder(agent, holder) for agent in reached)

    def _earlier(self, agent: Agent, wanted: list[Place], own: Turn | None) -> list[Turn]:
        before = (turn for turn in self.turns if own is None or turn.pk < own.pk)
        others = (turn for turn in before if not leases.same_holder(turn.agent, agent))
        return [turn for turn in others if any(theirs.overlaps(mine) for theirs in turn.wanted for mine in wanted)]


def _turn_of(request: Request) -> Turn | None:
    return next((turn for turn in request.agent.claim_turns.all() if set(turn.wanted) == set(request.wanted)), None)


def _stand_in_line(request: Request, own: Turn | None, until: datetime) -> None:
    if own is None or own.until < until:
        Turn(own.pk if own else None, agent=request.agent, places=request.wanted, until=until).save()
        changes.announce(leases.CHANGED, changes.of_room(request.agent.room_id))


def _step_aside(request: Request) -> None:
    with write():
        if own := _turn_of(request):
            Turn.objects.filter(pk=own.pk).update(until=clock.now())
            changes.announce(leases.CHANGED, changes.of_room(request.agent.room_id))


def _obstacles(request: Request, held: list[Claim], ahead: list[Turn]) -> str:
    if held:
        return leases.describe(held, request.start)
    wanted = lines.listed(paths.shown(place.path, request.start) for place in ahead[0].wanted)
    return f"{ahead[0].agent.name} in {ahead[0].agent.room.label} asked first, and is waiting for {wanted}"


def _way_on(circle: Agent | None, own: Turn | None) -> str:
    if circle:
        return f"Waiting would deadlock: {circle.name} cannot go on until you release a claim of yours. Release first."
    if own:
        return "Call claim again now to keep your place in line, or work on something else until told that it is free."
    return "Ask the holder to release it, wait for it with `timeout`, or work on something else until told it is free."
