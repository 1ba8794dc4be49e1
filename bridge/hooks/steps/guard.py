"""Pause and claims around a tool call. The rules are in `rooms/members/pauses.py` and `claims/guard/`."""

import asyncio
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from bridge.clients.contract import Kind, Verdict
from bridge.hooks.payloads import Hook
from bridge.hooks.steps import SlowPart
from claims.guard import aftermath, authorship, checks, inspection, worktrees
from claims.guard.calls import ToolCall
from claims.guard.inspection import Findings
from rooms.core.database import in_database, in_reader, unsynced
from rooms.home.refused import Refused
from rooms.members import chats, pauses

_findings_in = TypeAdapter(Findings | None).validate_json


def deny_if_paused(hook: Hook, verdict: Verdict) -> SlowPart:
    def look() -> None:
        if not pauses.in_force():
            return
        # A chat's first hook may be this one, and a pause of everything stops it too.
        if pause := pauses.of_chat(chats.find(hook.client.name, hook.event.session_id, hook.machine) or hook.chat):
            verdict.denial = f"Meat Proxy: {pauses.explanation(pause)}"

    return partial(in_reader, look)


def deny_if_claimed(hook: Hook, verdict: Verdict) -> SlowPart | None:
    async def check() -> None:
        hook.decision = await checks.check(hook.chat, hook.tool_call, hook.excess, partial(_inspect, hook))
        verdict.denial = hook.decision.denial
        verdict.context += hook.decision.warnings

    return check if hook.excess or hook.tool_call else None


def record_decision(hook: Hook, verdict: Verdict) -> None:
    if hook.decision:
        with unsynced():  # A renewal or a note of a denial is not worth a wait for the disk.
            hook.decision.record(hook.chat)


def look_before_call(hook: Hook, verdict: Verdict) -> SlowPart | None:
    return aftermath.before(hook.chat, hook.tool_call, hook.findings, is_denied=bool(verdict.denial))


def look_after_call(hook: Hook, verdict: Verdict) -> SlowPart | None:
    call, has_failed = hook.tool_call, hook.event.kind is Kind.TOOL_FAILED
    return aftermath.after(call, partial(_inspect, hook), verdict.context, has_failed=has_failed) if call else None


def warn_of_other_worktrees(hook: Hook, verdict: Verdict) -> SlowPart | None:
    call = hook.tool_call
    if (
        hook.machine
        or not call
        or not (places := hook.findings.changed if hook.findings else worktrees.edited_by(call))
    ):
        return None

    async def warn() -> None:
        verdict.context += [f"Meat Proxy: {each}" for each in await worktrees.before_edit(call.chat.session_id, places)]

    return warn if worktrees.has_several(places[0]) else None


def begin_git_command(hook: Hook, verdict: Verdict) -> None:
    """The stashes and commits that it makes are noted, so that no other agent takes them away."""
    if hook.findings and not verdict.denial and (call := hook.tool_call):
        authorship.begin(call, hook.findings.made)


def finish_git_command(hook: Hook, verdict: Verdict) -> SlowPart | None:
    if not (making := authorship.running(hook.chat, hook.event.tool.id)):
        return None

    async def finish() -> None:
        if findings := await asyncio.to_thread(_inspect, hook, making.call, []):
            await in_database(authorship.finish, making, findings.made)

    return finish


def end_calls(hook: Hook, verdict: Verdict) -> SlowPart | None:
    authorship.abandon(hook.chat)
    return aftermath.end_calls(hook.chat)


def _inspect(hook: Hook, call: ToolCall, claimed: Iterable[Path]) -> Findings | None:
    """On the chat's own machine. None if that is another, which has yet to be asked."""
    if not hook.machine:
        return inspection.inspect(call, claimed)
    if not hook.remote_findings:
        hook.to_inspect = list(map(str, claimed))
        return None
    try:
        findings = _findings_in(hook.remote_findings)
    except ValidationError:
        raise Refused("the hook's findings cannot be read. Run the same version on every machine.") from None
    if not findings:
        raise Refused("this machine's hook failed to check it in time. Try again, or split it into several.")
    return findings.on(hook.machine)
