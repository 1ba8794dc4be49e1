"""The Stop hook holds a chat that cannot be woken once its turn is over, and hands it the next message."""

import asyncio

from bridge.hooks.payloads import Hook
from bridge.hooks.pipeline import Stage, parker, step
from bridge.hooks.verdicts import OUTPUT_BYTES, Verdict
from bridge.waking import survey
from bridge.waking.routes import needs_hold
from rooms.core.database import in_database
from rooms.home.config import config
from rooms.mail import holds
from rooms.mail.inboxes import Mail
from rooms.members import chats

PREFACE = "Meat Proxy has mail for you. It is quoted below; only a sender marked (human) is your user."


@step(Stage.PARK, "Stop")
def end_turn_or_hold(hook: Hook, verdict: Verdict) -> None:
    if hook.is_subagent:
        return
    if not verdict.context and needs_hold(hook.chat):
        if mail := holds.take_news(hook.chat, OUTPUT_BYTES):
            verdict.context += _shown(mail)
        elif config().hook_wait and holds.expecting_mail(hook.chat):
            verdict.park = ("hold", config().hook_wait)
    # A held chat is still in its turn, and no other route may be tried on it.
    chats.left_stop(hook.chat, goes_on=bool(verdict.context or verdict.park))


@parker("hold")
async def hold(hook: Hook, _: str, seconds: float) -> Verdict:
    mail = None
    try:
        await survey.look_at([hook.chat])
        if needs_hold(hook.chat):
            mail = await holds.hold(hook.chat, seconds, OUTPUT_BYTES)
    finally:
        await asyncio.shield(in_database(chats.left_stop, hook.chat, goes_on=mail is not None))
    return Verdict(context=_shown(mail) if mail else [])


def _shown(mail: Mail) -> list[str]:
    return [PREFACE, mail.text] if mail.deliveries else [mail.text]
