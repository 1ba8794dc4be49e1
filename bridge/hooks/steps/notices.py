from bridge.hooks.payloads import Hook
from bridge.hooks.pipeline import Stage, step
from bridge.hooks.verdicts import Verdict
from rooms import notices


@step(Stage.TELL, "UserPromptSubmit", "PreToolUse", "PostToolUse")
def show_notices(hook: Hook, verdict: Verdict) -> None:
    if not hook.is_subagent:
        verdict.context += notices.take(hook.chat)
