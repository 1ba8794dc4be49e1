"""Hooks around our own tools: before, they say whose call is coming; after, what it returned."""

from bridge.clients.contract import ToolUse, Verdict
from bridge.hooks.payloads import Hook
from rooms.mail import lines, waiting
from rooms.models import HookedCall
from rooms.work import receipts

WAITING_TOOLS = ("send", "wait")


def expect_call(hook: Hook, verdict: Verdict) -> None:
    event = hook.event
    if _is_announced(event.tool):
        call = HookedCall(event.tool.id, chat=hook.chat, subagent=event.is_subagent, cwd=event.workspace)
        call.subagent_id = event.subagent_id
        HookedCall.objects.bulk_create([call], ignore_conflicts=True)


def _is_announced(tool: ToolUse) -> bool:
    return bool(tool.id and (tool.ours or "meat-proxy" in tool.command))


def confirm_result(hook: Hook, verdict: Verdict) -> None:
    if (tool := hook.event.tool).ours:
        HookedCall.objects.filter(pk=tool.id).delete()
        # What a subagent read, its parent has not seen.
        if not hook.event.is_subagent:
            receipts.confirm(hook.chat, lines.ids_in(tool.result))


def end_abandoned_wait(hook: Hook, verdict: Verdict) -> None:
    """No hook would confirm what it returned, so that mail would come twice. A wake-up does its job from here on."""
    if hook.event.tool.ours in WAITING_TOOLS and hook.event.tool.left_running and waiting.end_waits(hook.chat):
        verdict.context.append("Meat Proxy: that wait is over. End your turn: you will be woken when mail arrives.")


def confirm_late_result(hook: Hook, verdict: Verdict) -> None:
    if result := hook.event.late_result:
        receipts.confirm(hook.chat, lines.ids_in(result))
