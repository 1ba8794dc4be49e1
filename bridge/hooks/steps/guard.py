"""Claims before a tool call: it is denied if it would change what another agent holds."""

import asyncio
import logging
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from bridge.hooks.payloads import Hook
from bridge.hooks.pipeline import SlowPart, Stage, step
from bridge.hooks.verdicts import Verdict
from claims import guard, inspection, paths
from claims.calls import ToolCall
from claims.claimed import ClaimedPaths
from claims.inspection import Findings
from rooms import lines
from rooms.database import in_reader
from rooms.refused import Refused

logger = logging.getLogger(__name__)

_findings_in = TypeAdapter(Findings).validate_json


@step(Stage.DENY, "PreToolUse")
def guard_call(hook: Hook, verdict: Verdict) -> SlowPart | None:
    call = hook.tool_call
    if not (hook.excess or call):
        return None
    try:
        guard.known.refresh()
    except Exception:
        logger.exception("The claims could not be read, so the guard goes by those that it last saw")
    claimed = guard.known.against(hook.chat)
    if hook.excess:
        if claimed:
            verdict.denial = (
                f"Meat Proxy: {hook.excess}, so this call cannot be checked against other agents' claims. "
                "Make it smaller, or split it into several."
            )
        return None
    # A claim on another machine cannot be harmed from here, but is worth a warning. An edit renews the chat's own.
    is_worth_a_look = bool(claimed) or (guard.known.has_others(hook.chat) and not hook.machine)
    if call and (is_worth_a_look or (call.edited and guard.known.has_any)):
        return partial(_guard, hook, call, claimed, verdict)
    return None


async def _guard(hook: Hook, call: ToolCall, claimed: ClaimedPaths, verdict: Verdict) -> None:
    findings = None
    try:
        findings = verdict.findings = await asyncio.to_thread(inspected, hook, call, claimed, verdict)
        if findings and findings.places:
            decision = await in_reader(guard.judge, call, findings)
            verdict.denial = decision.denial
            verdict.context += decision.warnings
            verdict.to_record.append(decision.record)
    except Exception as error:
        logger.exception("The guard could not decide")
        verdict.denial = _in_doubt(call, claimed, findings, error)


def _in_doubt(call: ToolCall, claimed: ClaimedPaths, findings: Findings | None, error: Exception) -> str:
    """With the database away or the guard at fault, whatever may reach a claim is denied, and nothing else."""
    reached = [place.path for place in findings.places] if findings else [call.cwd, *call.edited]
    if not (at_risk := [path for path in reached if claimed.touches(Path(call.cwd, path))]):
        return ""
    why = error.reason if isinstance(error, Refused) else "the guard hit an error. See server.log in its home."
    listed = lines.listed(paths.shown(path, call.cwd) for path in at_risk)
    return f"Meat Proxy: another agent has a claim on or in {listed}, and this call could not be cleared: {why}"


def inspected(hook: Hook, call: ToolCall, claimed: Iterable[Path], verdict: Verdict) -> Findings | None:
    """None if the chat's machine has yet to be asked."""
    if not hook.machine:
        return inspection.inspect(call, claimed)
    if not hook.findings:
        verdict.to_inspect = list(map(str, claimed))
        return None
    try:
        return _findings_in(hook.findings).on(hook.machine)
    except ValidationError:
        raise Refused("the hook's findings cannot be read. Run the same version on every machine.") from None
