"""Hooks around our own tools: before, they say whose call is coming; after, what it returned."""

from bridge.clients.contract import ToolUse, Verdict
from bridge.hooks.payloads import Hook
from rooms.mail import lines
from rooms.models import HookedCall
from rooms.work import receipts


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
