"""Codex's own steps at a hook: working out which chat was cleared, and its dialogs."""

from datetime import timedelta
from functools import partial

from bridge.clients.codex import dialogs as own_dialogs
from bridge.clients.codex.waking import windows
from bridge.clients.contract import Kind, Verdict
from bridge.clients.shared.dialogs import begin
from bridge.hooks.payloads import Hook
from bridge.hooks.steps import Parker, SlowPart, Step
from rooms import clock
from rooms.core.database import in_database, write
from rooms.mail import notices
from rooms.members import agents, chats, names
from rooms.models import Chat
from rooms.work import dialogs

# By then Codex has unloaded the cleared chat, so one that is still open was not it.
IN_DOUBT_FOR = timedelta(seconds=windows.UNLOAD_S)


def end_cleared_chat(hook: Hook, verdict: Verdict) -> SlowPart | None:
    """Codex ends a cleared chat a minute late, and does not say which one its successor replaced."""
    chat = hook.chat
    if hook.event.by_clearing and hook.machine:
        # Its windows cannot be seen from here, so it may be any in that folder.
        beside = Chat.objects.filter(client=chat.client, machine=chat.machine, cwd=chat.cwd, ended_at=None)
        chats.may_have_replaced(chat, [other.session_id for other in beside.exclude(pk=chat.pk)])
        return None
    return partial(_find_cleared_chat, chat) if hook.event.by_clearing else None


def yield_name_to_successor(hook: Hook, verdict: Verdict) -> None:
    """Of several chats that may have been cleared, it was the one whose name the new chat asks for."""
    chat, tool = hook.chat, hook.event.tool
    me = tool.arguments.get("me")
    is_in_doubt = chat.may_replace and clock.now() < chat.started_at + IN_DOUBT_FOR
    if is_in_doubt and tool.ours and isinstance(me, str) and not agents.members_of(chat):
        _end_one_of(chat, chat.may_replace, agents__key=names.key_of(me), agents__left_at=None)


def show_dialogs(hook: Hook, verdict: Verdict) -> None:
    tool = hook.event.tool
    for key, questions in own_dialogs.dialogs_in(tool.name, tool.arguments, tool.id).items():
        begin(hook, key, questions)


def close_past_dialogs(hook: Hook, verdict: Verdict) -> None:
    """A chat that has moved on has no dialog open. Questions that do not block last until the person next writes."""
    unclosed, prompt = dialogs.unclosed(agent__chat=hook.chat), hook.event.prompt
    if unclosed.exists():  # Most prompts and Stops then need no write.
        dialogs.close(unclosed.exclude(tool=own_dialogs.ASYNC))
        if keys := own_dialogs.keys_answered_by(prompt):
            dialogs.close(unclosed.filter(key__in=keys))
        elif prompt and notices.SIGNATURE not in prompt:
            dialogs.close(unclosed)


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


STEPS = (
    Step(end_cleared_chat, [Kind.CHAT_STARTED]),
    Step(yield_name_to_successor, [Kind.BEFORE_TOOL]),
    Step(show_dialogs, [Kind.DIALOG], skip_subagents=True, handler="dialog"),
    Step(close_past_dialogs, [Kind.PROMPT, Kind.STOP, Kind.INTERRUPTED], skip_subagents=True),
)
PARKERS: dict[str, Parker] = {}
