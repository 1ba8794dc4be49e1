"""claim and release."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from claims import leases, queue, wording
from meatproxy_site.tools.registry import WRITES, Answer, as_caller, tool
from meatproxy_site.tools.talk import Me, RoomName
from rooms import agents, limits
from rooms.callers import Caller
from rooms.database import write

Paths = Annotated[
    list[str],
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
    Field(description="Files or folders, absolute or relative to your checkout"),
]


@tool("talk", WRITES)
async def claim(
    me: Me, paths: Paths, room: RoomName, minutes: float = leases.DEFAULT_MINUTES, timeout: float = 0
) -> Answer:
    """Reserve files or folders before editing them, all or none. Other agents' edits are then denied.
    Claim again to extend (at most 240 minutes). With timeout (seconds), wait in line for them."""
    limits.checked_timeout(timeout)

    def check(caller: Caller) -> leases.Request:
        with write():
            return leases.request(agents.enter(caller, me, room), paths, minutes, caller.locator)

    request = await as_caller(check)
    granted = await queue.claim(request, timeout)
    warnings = [wording.twin_warning(twin, request.agent.machine) for twin in granted.twins]
    text = f"Claimed for {minutes:g} minutes: {wording.listed(granted.claims, request.agent)}."
    data = {
        "paths": [each.path for each in granted.claims],
        "expires_at": granted.claims[0].expires_at.isoformat(),
        "warnings": warnings,
    }
    return Answer("\nWarning: ".join([text, *warnings]), data)


@tool("talk", WRITES)
async def release(me: Me, paths: Paths | None = None, room: str = "") -> Answer:
    """Free these claims of yours, or all of them."""

    def free(caller: Caller) -> Answer:
        with write():
            holders = [agents.enter(caller, me, room)] if room else leases.holders_named(caller, me)
            freed = ", ".join(filter(None, (leases.release(agent, paths or (), caller.locator) for agent in holders)))
        return Answer(f"Released: {freed}." if freed else "You hold no such claim.", {"released": bool(freed)})

    return await as_caller(free)
