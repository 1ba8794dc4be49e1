from bridge.hooks.payloads import Hook
from bridge.hooks.pipeline import Stage, step
from bridge.hooks.verdicts import Verdict
from claims import guard


@step(Stage.DENY, "PreToolUse")
def guard_edit(hook: Hook, verdict: Verdict) -> None:
    if edited := hook.edited_paths:
        verdict.denial = guard.objection_to_edit(hook.chat, edited, hook.cwd) or ""
