"""At a prompt, a chat that has joined is reminded to report."""

from bridge.hooks.payloads import Hook
from bridge.hooks.pipeline import Stage, step
from bridge.hooks.verdicts import Verdict
from rooms.home.config import config
from rooms.work import reports

# A chat is seldom in more rooms than this, and a hook's output is limited.
MOST_ROOMS = 5


@step(Stage.TELL, "UserPromptSubmit")
def remind_to_report(hook: Hook, verdict: Verdict) -> None:
    if not hook.is_subagent and "team" in config().tools:
        verdict.context += (
            f'Meat Proxy: keep the work list current with session_update(me="{agent.name}", room="{agent.room.label}") '
            "when your task or status changes."
            for agent in reports.take_reminders(hook.chat)[:MOST_ROOMS]
        )
