"""What Codex's rollout, app-server and processes show. No hook says that a turn failed, or a prompt was allowed."""

import asyncio
from collections.abc import Collection, Sequence
from contextlib import suppress

from bridge.clients.codex import app_server
from bridge.clients.codex.troubles import hosts, records
from bridge.clients.codex.waking import APP_SERVER
from bridge.troubles.conditions import Condition, Record, recorded_in
from rooms.home.refused import Refused
from rooms.home.trouble import Trouble, TroubleKind
from rooms.models import Chat

# By the flag on an active thread.
PROMPTS = {
    "waitingOnApproval": "A permission prompt is on its screen.",
    "waitingOnUserInput": "A question is on its screen.",
}


async def look(chats: Sequence[Chat], parked: Collection[int]) -> list[Condition]:
    in_daemon = [chat for chat in chats if chat.wake_route == APP_SERVER]
    await hosts.get_to_know(in_daemon)
    found = await asyncio.to_thread(lambda: {chat: _on_disk(chat) for chat in chats})
    if working := [chat for chat in in_daemon if chat.pk not in parked and _may_be_asking(chat, found[chat])]:
        with suppress(Refused):
            async with app_server.daemon() as codex:
                for chat in working:
                    with suppress(app_server.Declined):  # It has been unloaded.
                        _, flags = await app_server.thread_status(codex, chat.session_id)
                        found[chat] = _with_flags(found[chat], flags)
    return [found[chat] for chat in chats]


def record_in(transcript: str) -> Record:
    return recorded_in(transcript, records.read)


def _on_disk(chat: Chat) -> Condition:
    host = hosts.of(chat)
    record = record_in(chat.transcript or (host.rollout if host else ""))
    if not host:
        return Condition(record)
    if death := host.death():
        return Condition(record, Trouble(TroubleKind.DIED, death))
    if chat.closing_at and host.has_lost_a_window():
        return Condition(record, Trouble(TroubleKind.DIED, hosts.WINDOW_KILLED))
    return Condition(record, free_of=(TroubleKind.DIED,), window=host.tmux)


def _may_be_asking(chat: Chat, condition: Condition) -> bool:
    """A chat whose hooks are not trusted never counts as busy."""
    is_working = chat.busy or condition.record.is_mid_turn or chat.trouble == TroubleKind.APPROVAL
    return is_working and not condition.trouble


def _with_flags(condition: Condition, flags: list[str]) -> Condition:
    if detail := next((detail for flag, detail in PROMPTS.items() if flag in flags), ""):
        return condition._replace(trouble=Trouble(TroubleKind.APPROVAL, detail))
    return condition._replace(free_of=(*condition.free_of, TroubleKind.APPROVAL))
