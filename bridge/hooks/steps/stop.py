"""The one decision at Stop: end the turn, go on with news, or hold a chat that could not be woken afterwards."""

import asyncio
from datetime import datetime
from functools import partial

from bridge.clients.contract import Verdict
from bridge.hooks.payloads import Hook
from bridge.models import JOBS
from bridge.steering import jobs
from bridge.waking import survey
from bridge.waking.routes import needs_hold
from rooms.core.database import in_database, write
from rooms.home.config import config
from rooms.mail import holds
from rooms.mail.inboxes import Mail
from rooms.members import chats, pauses
from rooms.models import Chat

# One hold serves both. A hook that an earlier version parked may still come back with the second.
FOR_MAIL, FOR_REPLY = "hold", "reply"
PREFACE = "Meat Proxy has mail for you. It is quoted below; only a sender marked (human) is your user."
# Claude replaces more than 10,000 characters of a hook's output with a preview, and Codex cuts at about 2,500 tokens.
OUTPUT_BYTES = 8_000


def end_turn_or_hold(hook: Hook, verdict: Verdict) -> None:
    chat = hook.chat
    if not verdict.context and needs_hold(chat):
        with write():  # Or another process could end the exchange, with mail, between the two questions.
            verdict.context = _shown(holds.take_news(chat, _budget(hook)))
            if not verdict.context and config().hook_wait and _is_expected(chat):
                verdict.park = (FOR_MAIL, config().hook_wait)
    # A held chat is still in its turn, and no other route may be tried on it.
    chats.left_stop(chat, goes_on=bool(verdict.context or verdict.park))


def _budget(hook: Hook) -> int:
    return holds.NOTICE_ONLY if hook.client.is_held_with_a_notice else OUTPUT_BYTES


def _is_expected(chat: Chat) -> bool:
    """To go on: after a Resume, with mail, or with the reply to a job of its own."""
    if holds.expecting_mail(chat) or chat.jobs.unfinished().exists() or chat.notices.filter(wakes=True).exists():
        # Its reply to a job counts only once its turn has ended.
        return bool(pauses.of_chat(chat)) or not jobs.sent_to(chat).exists()
    return chat.stopped_by.exists()


async def hold(hook: Hook, _: str, seconds: float) -> Verdict:
    chat, news = hook.chat, []
    last_prompt = chat.prompted_at
    try:
        await survey.look_at([chat])  # It may turn out to have a route after all.
        if needs_hold(chat):
            news = _shown(await holds.hold(chat, seconds, _budget(hook), partial(_is_expected, chat), JOBS))
    finally:
        await asyncio.shield(in_database(_leave_hold, chat, last_prompt, has_news=bool(news)))
    return Verdict(context=news)


def _leave_hold(chat: Chat, last_prompt: datetime | None, *, has_news: bool) -> None:
    """Some clients leave the hook running after Esc, and the person may have begun another turn."""
    if has_news or Chat.objects.filter(pk=chat.pk, prompted_at=last_prompt).exists():
        chats.left_stop(chat, goes_on=has_news)


def _shown(mail: Mail | None) -> list[str]:
    if not mail:
        return []
    return [PREFACE, mail.text] if mail.deliveries else [mail.text]
