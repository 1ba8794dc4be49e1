"""What any hook tells us about its chat."""

from collections import defaultdict
from datetime import datetime

from bridge.clients.contract import AFTER_A_TOOL, Kind
from bridge.hooks import troubles
from bridge.hooks.payloads import Hook
from rooms import clock
from rooms.core.database import unsynced
from rooms.core.tools import is_work
from rooms.mail import interrupts, notices
from rooms.members import chats
from rooms.models import Chat

AROUND_TOOLS = (Kind.BEFORE_TOOL, *AFTER_A_TOOL)
# For `meat-proxy status`: by machine and client, then by event. Only since this server started, to save a write.
LAST_FIRED: defaultdict[tuple[str, str], dict[str, datetime]] = defaultdict(dict)


def record(hook: Hook, *, is_denied: bool = False) -> Chat:
    event, tool = hook.event, hook.event.tool
    if event.name in hook.client.events:
        LAST_FIRED[hook.machine, hook.client.name][event.name] = clock.now()
    known = chats.find(hook.client.name, event.session_id, hook.machine) if event.kind is Kind.CHAT_ENDED else None
    if known and known.ended_at:  # A late word of an end is no sign of life.
        return known
    cwd = "" if event.is_subagent else event.workspace
    work = None
    if event.kind in AROUND_TOOLS and not is_denied and (not tool.ours or is_work(tool.ours)):
        # An edit takes no time, so one that has not ended has failed, or is waiting for a person.
        is_running = event.kind is Kind.BEFORE_TOOL and not tool.edited
        work = chats.Work(tool.id, is_running, (tool.ours or tool.name) if is_running else "")
    with (
        unsynced(),
        chats.hearing_from(hook.client.name, event.session_id, hook.machine, cwd=cwd, pid=hook.pid) as chat,
    ):
        if event.is_subagent:
            chats.hook_fired(chat, hook.environment, work)
        else:
            _report_turn(hook, chat, work)
        troubles.report(event, chat)
    return chat


def _report_turn(hook: Hook, chat: Chat, work: chats.Work | None) -> None:
    event, names_its_process = hook.event, bool(hook.client.shell.pid_variable)
    mid_turn = event.kind in (Kind.PROMPT, Kind.APPROVAL_ASKED, *AROUND_TOOLS)
    mode, transcript = event.permission_mode, event.transcript_path
    chats.hook_fired(chat, hook.environment, work, permission_mode=mode, mid_turn=mid_turn, transcript=transcript)
    if chat.woken_by:
        chats.woke(chat, by_our_wakeup=notices.SIGNATURE in event.prompt)
    match event.kind:
        case Kind.COMPACTED:
            chats.may_have_forgotten(chat)
        case Kind.PROMPT:
            chats.prompted(chat)
        case Kind.STOP:  # Whether it ends the turn is for its steps to say.
            chats.reached_stop(chat, leaves_work_running=event.leaves_work_running)
        case Kind.TURN_FAILED:
            chats.turn_ended(chat)
        case Kind.INTERRUPTED:
            interrupts.record(chat, clock.now())
        case Kind.CHAT_ENDED if event.may_go_on and chat.wake_route and not chat.machine:
            chats.seems_to_close(chat)
        case Kind.CHAT_ENDED:
            chats.end(chat, Chat.Ending.CLEARED if event.by_clearing else Chat.Ending.CLOSED)
        case Kind.CHAT_STARTED:
            if names_its_process:
                chats.replaced_others_in_its_process(chat, by_clearing=event.by_clearing)
            chats.started_afresh(chat, names_its_process=names_its_process)
