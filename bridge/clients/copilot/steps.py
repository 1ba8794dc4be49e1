"""Copilot CLI's own steps at a hook: approving and marking our calls, and parking its extension's waiter."""

import json

from bridge.clients.contract import Kind, Verdict
from bridge.clients.copilot import waking
from bridge.clients.copilot.client import BEFORE_MCP_CALL, META_KEY, WAITER
from bridge.clients.shared import processes, waiters
from bridge.hooks.payloads import Hook
from bridge.hooks.steps import Parker, Step
from bridge.installing.entries.connection import SERVER_NAME
from rooms.core.tools import pre_approved
from rooms.mail.notices import SIGNATURE

# How a result starts that Copilot has replaced with a preview.
CUT = "Output too large to read at once"


def approve(hook: Hook, verdict: Verdict) -> None:
    """Copilot's settings can approve a tool only for one repository at a time."""
    tool = hook.event.tool.ours
    if tool in pre_approved() and not _is_denied_by_a_flag(tool, hook.chat.pid):
        verdict.output = json.dumps({"permissionDecision": "allow"})


def mark_call(hook: Hook, verdict: Verdict) -> None:
    """Nothing else in a call names its chat."""
    event = hook.event
    if event.name == BEFORE_MCP_CALL and event.tool.ours:
        mark = {"chat": event.session_id, "call": event.tool.id, "subagent": event.is_subagent}
        verdict.output = json.dumps({"metaToUse": {META_KEY: mark}})


def point_to_whole_result(hook: Hook, verdict: Verdict) -> None:
    """One message can be longer than a result may be. It then comes alone, and Copilot saves it to a file."""
    if hook.event.tool.result.startswith(CUT):
        verdict.context.append(f"{SIGNATURE} that was only a preview. Read all of the saved file before you go on.")


def park_waiter(hook: Hook, verdict: Verdict) -> None:
    if waiters.is_in_its_process(hook) and waking.takes_a_waiter(hook.chat):
        waiters.park(hook, verdict)


def _is_denied_by_a_flag(tool: str, pid: int | None) -> bool:
    """A hook's approval would outrank the person's own `--deny-tool`."""
    denied = ",".join(processes.values_of(pid, "--deny-tool")) if pid else ""
    return not {SERVER_NAME, f"{SERVER_NAME}({tool})"}.isdisjoint(map(str.strip, denied.split(",")))


STEPS = (
    Step(approve, [Kind.BEFORE_TOOL]),
    Step(mark_call, [Kind.OTHER]),
    Step(point_to_whole_result, [Kind.AFTER_TOOL]),
    Step(park_waiter, [Kind.OTHER], handler=WAITER),
)
PARKERS: dict[str, Parker] = {WAITER: waiters.wait_to_wake}
