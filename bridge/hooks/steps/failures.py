"""A failed turn, as its hook reports it."""

import asyncio
from dataclasses import replace

from bridge.clients.capabilities import TROUBLES
from bridge.clients.contract import Verdict
from bridge.hooks.payloads import Hook
from bridge.hooks.steps import SlowPart
from rooms import clock
from rooms.home.trouble import TroubleKind


def look_up_reset(hook: Hook, verdict: Verdict) -> SlowPart | None:
    """Before anyone is told. The hook has the time only in words, and the transcript to the second."""
    event, client = hook.event, TROUBLES.of(hook.client.name)
    if hook.machine or not (client and (reported := event.trouble) and reported.kind == TroubleKind.LIMIT):
        return None

    async def look() -> None:
        recorded = (await asyncio.to_thread(client.record_in, event.transcript_path)).failure
        if recorded and recorded.until and recorded.until > clock.now():
            hook.event = replace(event, trouble=reported._replace(until=recorded.until))

    return look
