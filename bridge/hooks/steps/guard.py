"""Claims before a tool call: it is denied if it would change what another agent holds."""

import asyncio
import logging
import os
from collections.abc import Iterable
from functools import partial
from itertools import islice
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from bridge.hooks.payloads import Hook
from bridge.hooks.pipeline import SlowPart, Stage, step
from bridge.hooks.verdicts import Verdict
from claims import paths
from claims.claimed import ClaimedPaths
from claims.guard import authorship, decisions, inspection
from claims.guard.calls import ToolCall
from claims.guard.inspection import Findings
from rooms.core.database import in_reader
from rooms.home import limits
from rooms.home.refused import Refused
from rooms.mail import lines

logger = logging.getLogger(__name__)

# Reading a call takes milliseconds, and gives up by itself after about a second. Past this, something hangs.
INSPECTING_S = 3

_findings_in = TypeAdapter(Findings | None).validate_json


@step(Stage.DENY, "PreToolUse")
def guard_call(hook: Hook, verdict: Verdict) -> SlowPart | None:
    return partial(_guard, hook, verdict) if hook.excess or hook.tool_call else None


async def _guard(hook: Hook, verdict: Verdict) -> None:
    try:
        await in_reader(decisions.known.refresh)
    except Exception:
        logger.exception("The claims could not be read, so the guard goes by those that it last saw")
    call, claimed = hook.tool_call, decisions.known.against(hook.chat)
    if hook.excess and claimed:
        verdict.denial = (
            f"Meat Proxy: {hook.excess}, so this call cannot be checked against other agents' claims. "
            "Make it smaller, or split it into several."
        )
    # A claim on another machine cannot be harmed from here, but is worth a warning. An edit renews the chat's own.
    is_worth_a_look = bool(claimed) or (decisions.known.has_others(hook.chat) and not hook.machine)
    if call and not hook.excess and (is_worth_a_look or call.runs_git or (call.edited and decisions.known.has_any)):
        await _judge(hook, call, claimed, verdict)


async def _judge(hook: Hook, call: ToolCall, claimed: ClaimedPaths, verdict: Verdict) -> None:
    try:
        async with asyncio.timeout(INSPECTING_S):
            verdict.findings = await asyncio.to_thread(inspected, hook, call, claimed, verdict)
        if verdict.findings and verdict.findings.places:
            decision = await in_reader(decisions.judge, call, verdict.findings)
            verdict.denial = decision.denial
            verdict.context += decision.warnings
            verdict.to_record.append(decision.record)
        if verdict.findings and verdict.findings.undone and not verdict.denial:
            verdict.denial = await in_reader(authorship.refusal, call, verdict.findings.undone)
    except Exception as error:
        logger.exception("The guard could not decide")
        if at_risk := list(islice(_at_risk(call, claimed, verdict.findings), limits.PAGE)):
            listed = lines.listed(paths.shown(path, call.cwd) for path in at_risk)
            verdict.denial = (
                f"Meat Proxy: another agent has claimed {listed}, and this call could not be cleared: {_why(error)}"
            )


def _at_risk(call: ToolCall, claimed: ClaimedPaths, findings: Findings | None) -> Iterable[Path]:
    """The claims that a call may reach, as far as the guard got with it. An unread command may reach any."""
    if call.command and not findings:
        return claimed
    written = (os.path.normpath(Path(call.cwd, path)) for path in call.edited)
    reached = (place.path for place in findings.places) if findings else written
    return dict.fromkeys(claim for path in reached for claim in claimed.covering(path))


def _why(error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return f"checking it took over {INSPECTING_S} s. Try again, or split it into several."
    return error.reason if isinstance(error, Refused) else "the guard hit an error. See server.log in its home."


def inspected(hook: Hook, call: ToolCall, claimed: Iterable[Path], verdict: Verdict) -> Findings | None:
    """None if the chat's machine has yet to be asked."""
    if not hook.machine:
        return inspection.inspect(call, claimed)
    if not hook.findings:
        verdict.to_inspect = list(map(str, claimed))
        return None
    try:
        findings = _findings_in(hook.findings)
    except ValidationError:
        raise Refused("the hook's findings cannot be read. Run the same version on every machine.") from None
    if not findings:
        raise Refused("this machine's hook failed to check it in time. Try again, or split it into several.")
    return findings.on(hook.machine)
