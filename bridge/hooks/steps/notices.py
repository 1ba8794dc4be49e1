"""What a chat is told in the middle of a turn."""

from bridge.hooks.payloads import Hook
from bridge.hooks.pipeline import Stage, step
from bridge.hooks.verdicts import Verdict
from rooms.mail import notices, wakeups


@step(Stage.TELL, "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure")
def show_notices(hook: Hook, verdict: Verdict) -> None:
    if hook.is_subagent:
        return
    due = notices.take(hook.chat)
    # A call of ours may be about to read the mail.
    if not (hook.event == "PreToolUse" and hook.is_our_tool):
        due += wakeups.notice_mail(hook.chat)
    # The prompt may be the wake-up that says the same.
    verdict.context += [line for line in due if line not in hook.text("prompt")]
