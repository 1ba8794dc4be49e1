"""Claude's second handler, which runs in the background and wakes the chat by ending."""

from bridge.clients.claude import waking as claude
from bridge.clients.claude.hooks import PID_VARIABLE, WAITER_S
from bridge.hooks.payloads import Hook
from bridge.hooks.pipeline import Stage, number_in, parker, step
from bridge.hooks.verdicts import Verdict
from bridge.waking import waiter


@step(Stage.PARK, "UserPromptSubmit", "PostToolUse", "Stop", handler="rewake")
def start_waiting(hook: Hook, verdict: Verdict) -> None:
    chat = hook.chat
    if hook.is_subagent or not claude.takes_a_waiter(chat) or (chat.waiter and hook.event != "Stop"):
        return
    # A chat that has used a tool of ours without joining may be owed a reply.
    if hook.is_our_tool or chat.connection or chat.agents.filter(left_at=None).exists():
        verdict.park = (f"rewake.{waiter.new_ticket()}", WAITER_S)


@parker("rewake")
async def wait(hook: Hook, ticket: str, seconds: float) -> Verdict:
    is_orphan = hook.environment.get(PID_VARIABLE) != hook.chat.environment.get(PID_VARIABLE)
    if is_orphan or (number := number_in(ticket)) is None:
        return Verdict()
    return Verdict(output=await waiter.wait(hook.chat, number, seconds))
