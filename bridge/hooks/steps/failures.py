"""A failed turn, as its hook reports it."""

import asyncio
from dataclasses import replace
from datetime import timedelta

from bridge.clients.capabilities import TROUBLES
from bridge.clients.contract import Verdict
from bridge.hooks.payloads import Hook
from bridge.hooks.steps import SlowPart
from rooms import clock
from rooms.home.trouble import UNEXPLAINED, TroubleKind

# An older failure in a transcript is that of another turn.
JUST_NOW = timedelta(seconds=10)


def look_up_reset(hook: Hook, verdict: Verdict) -> SlowPart | None:
    """Before anyone is told. The hook has the time only in words, and the transcript to the second.

    Or the hook says only that the turn failed, and the transcript that it met a limit.
    """
    event, client = hook.event, TROUBLES.of(hook.client.name)
    if hook.machine or not (client and (reported := event.trouble)):
        return None

    async def look() -> None:
        record = await asyncio.to_thread(client.record_in, event.transcript_path)
        if not (recorded := record.failure):
            return
        if reported.cause == UNEXPLAINED and record.at and record.at > clock.now() - JUST_NOW:
            hook.event = replace(event, trouble=recorded)
        elif reported.kind == TroubleKind.LIMIT and recorded.until and recorded.until > clock.now():
            hook.event = replace(event, trouble=reported._replace(until=recorded.until))

    return look
