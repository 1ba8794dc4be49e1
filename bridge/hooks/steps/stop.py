"""The one decision at Stop: end the turn, go on with news, or hold a chat that could not be woken afterwards."""

import asyncio
from collections.abc import Awaitable, Callable

from bridge.clients.contract import Verdict
from bridge.hooks.payloads import Hook
from bridge.models import JOBS
from bridge.steering import jobs
from bridge.waking import survey
from bridge.waking.routes import needs_hold
from rooms.core import changes
from rooms.core.database import in_database
from rooms.home.config import config
from rooms.mail import holds, notices
from rooms.mail.inboxes import Mail
from rooms.members import chats, pauses
from rooms.models import Chat

FOR_MAIL, FOR_REPLY = "hold", "reply"
PREFACE = "Meat Proxy has mail for you. It is quoted below; only a sender marked (human) is your user."
# Claude replaces more than 10,000 characters of a hook's output with a preview, and Codex cuts at about 2,500 tokens.
OUTPUT_BYTES = 8_000


def end_turn_or_hold(hook: Hook, verdict: Verdict) -> None:
    chat = hook.chat
    if not verdict.context and needs_hold(chat):
        verdict.context = _shown(holds.take_news(chat, _budget(hook)))
        if not verdict.context and config().hook_wait and (awaited := _awaited_by(chat)):
            verdict.park = (awaited, config().hook_wait)
    # A held chat is still in its turn, and no other route may be tried on it.
    chats.left_stop(chat, goes_on=bool(verdict.context or verdict.park))


def _budget(hook: Hook) -> int:
    return holds.NOTICE_ONLY if hook.client.is_held_with_a_notice else OUTPUT_BYTES


def _awaited_by(chat: Chat) -> str:
    if not holds.expecting_mail(chat):
        return FOR_REPLY if _only_awaits_a_reply(chat) else ""
    # Its reply to a job counts only once its turn has ended.
    return "" if jobs.sent_to(chat).exists() and not pauses.of_chat(chat) else FOR_MAIL


def _only_awaits_a_reply(chat: Chat) -> bool:
    return chat.jobs.unfinished().exists() and not jobs.sent_to(chat).exists()


async def hold_for_mail(hook: Hook, _: str, seconds: float) -> Verdict:
    async def wait() -> list[str]:
        return _shown(await holds.hold(hook.chat, seconds, _budget(hook)))

    return await _hold(hook.chat, wait)


async def hold_for_reply(hook: Hook, _: str, seconds: float) -> Verdict:
    def look() -> list[str] | None:
        if hook.chat.notices.filter(wakes=True).exists():
            return notices.take(hook.chat)
        return None if _only_awaits_a_reply(hook.chat) else []

    return await _hold(hook.chat, lambda: changes.until(look, JOBS, timeout=seconds))


async def _hold(chat: Chat, wait: Callable[[], Awaitable[list[str] | None]]) -> Verdict:
    news = None
    try:
        await survey.look_at([chat])  # It may turn out to have a route after all.
        if needs_hold(chat):
            news = await wait()
    finally:
        await asyncio.shield(in_database(chats.left_stop, chat, goes_on=bool(news)))
    return Verdict(context=news or [])


def _shown(mail: Mail | None) -> list[str]:
    if not mail:
        return []
    return [PREFACE, mail.text] if mail.deliveries else [mail.text]
