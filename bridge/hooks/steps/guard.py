"""Claims before a tool call: it is denied if it would change what another agent holds."""

import asyncio
from functools import partial
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from bridge.hooks.payloads import Hook
from bridge.hooks.pipeline import SlowPart, Stage, step
from bridge.hooks.verdicts import Verdict
from claims import guard, inspection, leases, trespasses
from claims.calls import ToolCall
from claims.guard import Claimed
from claims.inspection import Findings
from claims.paths import Place
from claims.snapshots import Snapshot
from claims.trespasses import Watched
from rooms.database import in_database
from rooms.refused import Refused

_findings_in = TypeAdapter(Findings).validate_json


@step(Stage.DENY, "PreToolUse")
def guard_call(hook: Hook, verdict: Verdict) -> SlowPart | None:
    if not ((call := hook.tool_call) and (claimed := Claimed.around(call))):
        return None
    nearby = claimed.by_others_on(hook.machine)
    if hook.machine and not (call.edited or (call.command and nearby)):
        return None
    if hook.machine or call.edited:
        if findings := inspected(hook, call, nearby, verdict):
            _judge(trespasses.watch(call), findings, verdict)
        return None
    watched = trespasses.watch(call)
    # A claim on another machine cannot be harmed from here, but is worth a warning.
    return partial(_guard_command, watched, claimed, nearby, verdict) if claimed.others else None


def inspected(hook: Hook, call: ToolCall, claimed: list[Place], verdict: Verdict) -> Findings | None:
    """None if the chat's machine has yet to be asked."""
    if not hook.machine:
        return inspection.inspect(call, [Path(place.path) for place in claimed])
    if not hook.findings:
        verdict.to_inspect = [place.path for place in claimed]
        return None
    try:
        return _findings_in(hook.findings).on(hook.machine)
    except ValidationError:
        raise Refused("the hook's findings cannot be read. Run the same version on every machine.") from None


async def _guard_command(watched: Watched, claimed: Claimed, nearby: list[Place], verdict: Verdict) -> None:
    def look() -> Findings:
        findings = inspection.inspect(watched.call, [Path(place.path) for place in nearby])
        if not findings.only_reads:
            watched.named, watched.before = findings.places, Snapshot.take(nearby, watched.call.disk)
        return findings

    findings = await asyncio.to_thread(look)
    if claimed.is_near(findings):
        await in_database(_judge, watched, findings, verdict)


def _judge(watched: Watched, findings: Findings, verdict: Verdict) -> None:
    call, claims = watched.call, leases.standing()
    verdict.denial = guard.judge(call, findings, claims)
    watched.denied = bool(verdict.denial)
    if not verdict.denial:
        verdict.context += guard.worktree_warnings(call, findings, guard.held_by_others(call, claims))
