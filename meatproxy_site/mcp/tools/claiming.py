"""claim and release."""

import asyncio
from dataclasses import replace
from typing import Annotated

from pydantic import BeforeValidator

from claims import leases, queue, wording
from claims.guard import worktrees
from meatproxy_site.mcp.tools import Answer, as_caller
from rooms.core.database import in_database, write
from rooms.core.tools import WRITES, tool
from rooms.home import limits
from rooms.members.callers import Caller
from rooms.models import Agent
from rooms.work import joining

Paths = Annotated[
    list[str],
    BeforeValidator(lambda given: [given] if isinstance(given, str) else given),
]


@tool("talk", WRITES, is_repeatable=True)
async def claim(
    paths: Paths, me: str = "", room: str = "", minutes: float = leases.DEFAULT_MINUTES, timeout: float = 0
) -> Answer:
    """Reserve files, folders or names like port:8000 before you edit or use them, all or none. Claim again to
    extend. With timeout (seconds), wait in line."""
    limits.checked_timeout(timeout)
    agent, caller = await as_caller(lambda caller: (joining.preview(caller, me, room), caller))
    request = await asyncio.to_thread(leases.request, agent, caller, paths, minutes)
    request = replace(request, agent=await in_database(joining.enter, caller, me, room))
    granted = await queue.claim(request, timeout)
    warnings = [wording.twin_warning(twin, request.agent.machine) for twin in granted.twins]
    warnings += await worktrees.with_claim(request.wanted)
    text = f"Claimed for {minutes:g} minutes: {wording.listed(granted.claims, request.agent)}."
    if request.new:
        text += f"\n{wording.not_there_yet(request.new, request.start)}"
    data = {
        "paths": [each.path for each in granted.claims],
        "expires_at": granted.claims[0].expires_at.isoformat(),
        "warnings": warnings,
    }
    return Answer("\nWarning: ".join([text, *warnings]), data)


@tool("talk", WRITES, is_repeatable=True)
async def release(me: str = "", paths: Paths | None = None, room: str = "") -> Answer:
    """Free these claims of yours, or all of them."""

    def find(caller: Caller) -> tuple[list[Agent], Caller]:
        joining.remind(caller)
        return [joining.preview(caller, me, room)] if room else leases.holders_named(caller, me), caller

    def free() -> str:
        if room:
            with joining.entering(caller, me, room) as agent:
                return leases.release(agent, named[0])
        with write():
            return ", ".join(filter(None, map(leases.release, holders, named)))

    holders, caller = await as_caller(find)
    named = [await asyncio.to_thread(leases.to_release, agent, caller, paths) if paths else [] for agent in holders]
    freed = await in_database(free)
    return Answer(f"Released: {freed}." if freed else "You hold no such claim.", {"released": bool(freed)})
