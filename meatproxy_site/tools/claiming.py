"""claim and release."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from claims import leases
from meatproxy_site.tools.registry import WRITES, Answer, as_caller, tool
from meatproxy_site.tools.talk import Me, RoomName
from rooms import agents
from rooms.callers import Caller
from rooms.database import write

Paths = Annotated[
    list[str],
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
    Field(description="Files or folders, absolute or relative to your checkout"),
]


@tool("talk", WRITES)
async def claim(me: Me, paths: Paths, room: RoomName, minutes: float = leases.DEFAULT_MINUTES) -> Answer:
    """Reserve files or folders before editing them, all or none. Other agents' edits are then denied.
    Claim again to extend (at most 240 minutes)."""

    def take(caller: Caller) -> Answer:
        with write():
            agent = agents.enter(caller, me, room)
            taken = leases.claim(agent, paths, minutes)
        data = {"paths": [each.path for each in taken], "expires_at": taken[0].expires_at.isoformat()}
        return Answer(f"Claimed for {minutes:g} minutes: {leases.listed(taken, agent)}.", data)

    return await as_caller(take)


@tool("talk", WRITES)
async def release(me: Me, paths: Paths | None = None, room: str = "") -> Answer:
    """Free these claims of yours, or all of them."""

    def free(caller: Caller) -> Answer:
        with write():
            holders = [agents.enter(caller, me, room)] if room else leases.holders_named(caller, me)
            freed = ", ".join(filter(None, (leases.release(agent, paths or ()) for agent in holders)))
        return Answer(f"Released: {freed}." if freed else "You hold no such claim.", {"released": bool(freed)})

    return await as_caller(free)
