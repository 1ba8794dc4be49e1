"""Codex ends a cleared chat a minute late, and does not say which one its successor replaced."""

from datetime import timedelta
from functools import partial

from bridge.clients.codex import hooks as codex
from bridge.clients.codex.waking import windows
from bridge.hooks.payloads import Hook
from bridge.hooks.pipeline import SlowPart, Stage, step
from bridge.hooks.verdicts import Verdict
from rooms import clock
from rooms.core.database import in_database, write
from rooms.members import chats, names
from rooms.models import Chat

# By then Codex has unloaded the cleared chat, so one that is still open was not it.
IN_DOUBT_FOR = timedelta(seconds=windows.UNLOAD_S)


@step(Stage.RECORD, "SessionStart")
def end_cleared_chat(hook: Hook, verdict: Verdict) -> SlowPart | None:
    is_clear = hook.dialect.NAME == codex.NAME and hook.text("source") == "clear"
    if is_clear and hook.machine:  # Its windows cannot be seen from here, so it may have been any in that folder.
        beside = Chat.objects.filter(client=codex.NAME, machine=hook.machine, cwd=hook.chat.cwd, ended_at=None)
        chats.may_have_replaced(hook.chat, [chat.session_id for chat in beside.exclude(pk=hook.chat.pk)])
        return None
    return partial(_find_cleared_chat, hook.chat) if is_clear else None


@step(Stage.RECORD, "PreToolUse")
def yield_name_to_successor(hook: Hook, verdict: Verdict) -> None:
    """Of several chats that may have been cleared, it was the one whose name the new chat asks for."""
    chat, me = hook.chat, hook.tool_input.get("me")
    if chat.may_replace and hook.is_our_tool and isinstance(me, str) and clock.now() < chat.started_at + IN_DOUBT_FOR:
        _end_one_of(chat, chat.may_replace, agents__key=names.key_of(me), agents__left_at=None)


async def _find_cleared_chat(chat: Chat) -> None:
    candidates, is_among_them = await windows.cleared_for(chat.session_id)
    if is_among_them and len(candidates) == 1:
        await in_database(_end_one_of, chat, candidates)
    else:
        await in_database(chats.may_have_replaced, chat, candidates)


def _end_one_of(successor: Chat, session_ids: list[str], **conditions: object) -> None:
    candidates = Chat.objects.filter(
        client=successor.client, machine=successor.machine, session_id__in=session_ids, ended_at=None
    )
    with write():
        if cleared := candidates.filter(**conditions).exclude(hooked_at__gt=successor.started_at).first():
            chats.end(cleared, Chat.Ending.CLEARED)
            chats.may_have_replaced(successor, [])
