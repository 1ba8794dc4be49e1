"""Around a git command: which stashes and commits it made, so that no other agent takes them away."""

import asyncio
from functools import partial

from bridge.hooks.payloads import Hook
from bridge.hooks.pipeline import SlowPart, Stage, step
from bridge.hooks.steps.guard import inspected
from bridge.hooks.verdicts import Verdict
from claims.guard import authorship
from claims.guard.authorship import Making
from rooms.core.database import in_database


@step(Stage.RECORD, "PreToolUse")
def begin_making(hook: Hook, verdict: Verdict) -> None:
    if verdict.findings and not verdict.denial and (call := hook.tool_call):
        authorship.begin(call, verdict.findings.made)


@step(Stage.RECORD, "PostToolUse", "PostToolUseFailure")
def finish_making(hook: Hook, verdict: Verdict) -> SlowPart | None:
    making = authorship.running(hook.chat, hook.tool_use_id)
    return partial(_finish, hook, making, verdict) if making else None


async def _finish(hook: Hook, making: Making, verdict: Verdict) -> None:
    if findings := await asyncio.to_thread(inspected, hook, making.call, [], verdict):
        await in_database(authorship.finish, making, findings.made)


@step(Stage.RECORD, "Stop", "Interrupt", "SessionEnd")
def abandon_making(hook: Hook, verdict: Verdict) -> None:
    if not hook.is_subagent:
        authorship.abandon(hook.chat)
