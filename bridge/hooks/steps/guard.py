"""Claims at a tool call: denied before it, and checked after it."""

import asyncio
from functools import partial

from bridge.hooks.payloads import Hook
from bridge.hooks.pipeline import SlowPart, Stage, step
from bridge.hooks.verdicts import Verdict
from claims import collisions, guard, leases, trespasses
from claims.calls import ToolCall
from claims.guard import Claimed, Findings
from claims.snapshots import Snapshot
from claims.trespasses import Watched
from rooms.database import in_database

# Both clients call it this, and pass its text as `command`.
SHELL = "Bash"


def call_in(hook: Hook) -> ToolCall | None:
    """The call, if it is of a kind that can change a file. Other servers' MCP tools can."""
    command = hook.tool_input.get("command") if hook.tool == SHELL else ""
    edited = tuple(hook.edited_paths)
    if isinstance(command, str) and (command or edited or (hook.tool.startswith("mcp__") and not hook.is_our_tool)):
        return ToolCall(hook.chat, hook.tool_use_id, hook.cwd, edited, command)
    return None


@step(Stage.DENY, "PreToolUse")
def guard_call(hook: Hook, verdict: Verdict) -> SlowPart | None:
    if not ((call := call_in(hook)) and (claimed := Claimed.around(call))):
        return None
    watched = trespasses.watch(call)
    if call.edited:
        _judge(watched, guard.inspect(call, claimed.others), verdict)
    elif claimed.others:
        return partial(_guard_command, watched, claimed, verdict)
    return None


async def _guard_command(watched: Watched, claimed: Claimed, verdict: Verdict) -> None:
    def look() -> Findings:
        findings = guard.inspect(watched.call, claimed.others)
        if not findings.only_reads:
            watched.named, watched.before = findings.places, Snapshot.take(claimed.others, watched.call.disk)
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


@step(Stage.RECORD, "PostToolUse", "PostToolUseFailure")
def check_call(hook: Hook, verdict: Verdict) -> SlowPart | None:
    if not (call := call_in(hook)):
        return None
    watched = trespasses.finish(hook.chat, call.id)
    if call.edited and hook.event == "PostToolUse":
        claims, edited = leases.standing(), guard.inspect(call, []).changed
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
