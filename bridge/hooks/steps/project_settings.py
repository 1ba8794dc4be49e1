"""Claude takes up a project's hooks as they change, so a Codex could write some and run them by sending it mail."""

import asyncio
import json

from bridge.clients.claude.steering import project
from bridge.clients.codex.steering import reach
from bridge.hooks.payloads import Hook
from bridge.hooks.pipeline import SlowPart, Stage, step
from bridge.hooks.verdicts import Verdict
from bridge.steering import jobs
from rooms.core.database import in_database
from rooms.mail import messages
from rooms.models import Chat


@step(Stage.TELL, "ConfigChange")
def keep_old_settings(hook: Hook, verdict: Verdict) -> SlowPart | None:
    chat = hook.chat
    is_reachable = chat.connection or chat.agents.filter(left_at=None).exists() or jobs.sent_to(chat).exists()
    if chat.machine or not is_reachable:
        return None

    async def look() -> None:
        # Whichever file the event is about, since Claude then reads them all again.
        if doubted := await asyncio.to_thread(_doubted, chat):
            reason = f"{doubted[0]} changed where a Codex is at work. If that was you, restart the chat."
            verdict.output = json.dumps({"decision": "block", "reason": reason})
            await in_database(_tell_its_rooms, chat, reason)

    return look


def _doubted(chat: Chat) -> list[str]:
    changed = (file for file in project.live_settings(chat.cwd) if file.changed_at > chat.started_at.timestamp())
    return [file.path for file in changed if reach.could_have_written(file)]


def _tell_its_rooms(chat: Chat, reason: str) -> None:
    for agent in chat.agents.filter(left_at=None).select_related("room"):
        messages.notify(agent.room, f"{agent.name} keeps its old settings: {reason}")
