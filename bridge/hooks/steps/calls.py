"""Hooks around our own tools: before, they say whose call is coming; after, what it returned."""

from bridge.hooks.payloads import Hook
from bridge.hooks.pipeline import Stage, step
from bridge.hooks.verdicts import Verdict
from rooms.mail import lines
from rooms.models import HookedCall
from rooms.work import receipts


@step(Stage.RECORD, "PreToolUse")
def expect_call(hook: Hook, verdict: Verdict) -> None:
    if hook.is_our_tool and hook.tool_use_id:
        call = HookedCall(hook.tool_use_id, chat=hook.chat, subagent=hook.is_subagent, cwd=hook.workspace)
        HookedCall.objects.bulk_create([call], ignore_conflicts=True)


@step(Stage.RECORD, "PostToolUse")
def confirm_result(hook: Hook, verdict: Verdict) -> None:
    if hook.is_our_tool:
        HookedCall.objects.filter(pk=hook.tool_use_id).delete()
        # What a subagent read, its parent has not seen.
        if not hook.is_subagent:
            receipts.confirm(hook.chat, lines.ids_in(hook.result))
