"""Claims after a tool call: what it changed, and who is to hear of it."""

import asyncio
from functools import partial

from bridge.hooks.payloads import Hook
from bridge.hooks.pipeline import SlowPart, Stage, step
from bridge.hooks.steps.guard import inspected
from bridge.hooks.verdicts import Verdict
from claims import collisions, guard, leases, trespasses
from claims.snapshots import Snapshot
from claims.trespasses import Watched
from rooms.database import in_database


@step(Stage.RECORD, "PostToolUse", "PostToolUseFailure")
def check_call(hook: Hook, verdict: Verdict) -> SlowPart | None:
    if not (call := hook.tool_call):
        return None
    watched = trespasses.finish(hook.chat, call.id)
    if call.edited and hook.event == "PostToolUse":
        if not (findings := inspected(hook, call, [], verdict)):
            return None
        claims, edited = leases.standing(), findings.changed
        verdict.context += trespasses.report(call, edited, edited, guard.held_by_others(call, claims))
        unclaimed = [place.path for place in edited if not any(claim.place.covers(place) for claim in claims)]
        verdict.context += collisions.note(call, unclaimed)
    elif watched and watched.before:
        before, watched.before = watched.before, None
        return partial(_check_command, watched, before, verdict)
    return None


async def _check_command(watched: Watched, before: Snapshot, verdict: Verdict) -> None:
    call = watched.call
    if not (changed := await asyncio.to_thread(before.changed)):
        return
    others = guard.held_by_others(call, await in_database(leases.standing))
    concurrent = await in_database(trespasses.meanwhile, watched)
    if places := await asyncio.to_thread(trespasses.unexplained, changed, others, concurrent, call.disk):
        verdict.context += await in_database(trespasses.report, call, places, watched.named, others)


@step(Stage.RECORD, "Stop", "Interrupt", "SessionEnd")
def end_calls(hook: Hook, verdict: Verdict) -> None:
    if not hook.is_subagent:
        trespasses.abandon(hook.chat)


@step(Stage.RECORD, "PreToolUse")
def watch_call(hook: Hook, verdict: Verdict) -> SlowPart | None:
    if not ((call := hook.tool_call) and (claims := leases.standing())):
        return None
    watched = trespasses.watch(call)
    watched.denied = bool(verdict.denial)
    nearby = [claim.place for claim in guard.held_by_others(call, claims) if not claim.machine]
    if not (nearby and (findings := verdict.findings)) or findings.only_reads or hook.machine or call.edited:
        return None

    def look() -> None:
        watched.named, watched.before = findings.places, Snapshot.take(nearby, call.disk)

    return partial(asyncio.to_thread, look)
