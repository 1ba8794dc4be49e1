"""How jobs bear on the Stop hold: a chat that owes a reply is not held, and a headless one that awaits a reply is."""

import asyncio

from bridge.hooks.payloads import Hook
from bridge.hooks.pipeline import Stage, parker, step
from bridge.hooks.steps import hold  # noqa: F401 - its step has to be registered, and so to run, before this one.
from bridge.hooks.verdicts import Verdict
from bridge.models import JOBS
from bridge.steering import jobs
from bridge.waking import survey
from bridge.waking.routes import needs_hold
from rooms.core import changes
from rooms.core.database import in_database
from rooms.home.config import config
from rooms.mail import notices
from rooms.members import chats, pauses
from rooms.models import Chat


@step(Stage.PARK, "Stop")
def adjust_hold(hook: Hook, verdict: Verdict) -> None:
    chat = hook.chat
    if hook.is_subagent or verdict.context:
        return
    if verdict.park and jobs.sent_to(chat).exists() and not pauses.of_chat(chat):
        verdict.park = None  # Its reply counts only once its turn has ended.
    elif not verdict.park and config().hook_wait and needs_hold(chat) and _only_awaits_a_reply(chat):
        verdict.park = ("reply", config().hook_wait)
    chats.left_stop(chat, goes_on=bool(verdict.park))


@parker("reply")
async def await_reply(hook: Hook, _: str, seconds: float) -> Verdict:
    def look() -> list[str] | None:
        if hook.chat.notices.filter(wakes=True).exists():
            return notices.take(hook.chat)
        return None if _only_awaits_a_reply(hook.chat) else []

    shown = None
    try:
        await survey.look_at([hook.chat])
        if needs_hold(hook.chat):
            shown = await changes.until(look, JOBS, timeout=seconds)
    finally:
        await asyncio.shield(in_database(chats.left_stop, hook.chat, goes_on=bool(shown)))
    return Verdict(context=shown or [])


def _only_awaits_a_reply(chat: Chat) -> bool:
    return chat.jobs.unfinished().exists() and not jobs.sent_to(chat).exists()
