"""What any hook tells us about its chat."""

from bridge.hooks.payloads import Hook
from rooms import clock
from rooms.core.database import unsynced
from rooms.mail import wakeups
from rooms.members import chats
from rooms.models import Chat

AROUND_TOOLS = ("PreToolUse", "PostToolUse", "PostToolUseFailure")
# Of our own tools, only these are work. The rest talk or wait.
RUN_COMMANDS = ("run_with_secret", "run_with_sudo")


def record(hook: Hook, *, is_denied: bool = False) -> Chat:
    written = hook.environment.get(hook.dialect.PID_VARIABLE, "")
    pid = int(written) if written.isdecimal() and len(written) < 10 else None
    cwd = "" if hook.is_subagent else hook.workspace
    with unsynced(), chats.hearing_from(hook.dialect.NAME, hook.session_id, hook.machine, cwd=cwd, pid=pid) as chat:
        if hook.is_subagent:
            chats.hook_fired(chat, hook.environment)
        else:
            _report_turn(hook, chat)
        if hook.event in AROUND_TOOLS and not is_denied and (not hook.is_our_tool or hook.tool.endswith(RUN_COMMANDS)):
            # An edit takes no time, so one that has not ended has failed, or is waiting for a person.
            chats.worked(chat, hook.tool_use_id, is_running=hook.event == "PreToolUse" and not hook.edited_paths)
    return chat


def _report_turn(hook: Hook, chat: Chat) -> None:
    mode, mid_turn = hook.text("permission_mode"), hook.event in ("UserPromptSubmit", *AROUND_TOOLS)
    chats.hook_fired(chat, hook.environment, permission_mode=mode, mid_turn=mid_turn)
    if chat.woken_by:
        chats.woke(chat, by_our_wakeup=wakeups.SIGNATURE in hook.text("prompt"))
    if hook.event == "UserPromptSubmit":
        chats.prompted(chat)
    elif hook.event == "Stop":  # Whether it ends the turn is for its steps to say.
        chats.reached_stop(chat, leaves_work_running=_leaves_work_running(hook))
    elif hook.event == "Interrupt":
        wakeups.respect_interrupt(chat, clock.now())
        chats.turn_ended(chat)
    elif hook.event == "SessionEnd":
        chats.end(chat, Chat.Ending.CLEARED if hook.text("reason") == "clear" else Chat.Ending.CLOSED)
    elif hook.event == "SessionStart" and hook.text("source") != "compact":
        if hook.dialect.PID_VARIABLE and hook.text("source") == "clear":
            chats.replaced_others_in_its_process(chat)
        chats.started_afresh(chat, names_its_process=bool(hook.dialect.PID_VARIABLE))


def _leaves_work_running(hook: Hook) -> bool:
    """A command or a subagent in the background, as a long test run must be. A `wait` that was moved there is none."""
    tasks = hook.payload.get("background_tasks")
    return isinstance(tasks, list) and any(
        isinstance(task, dict) and task.get("status") == "running" and task.get("type") in ("shell", "subagent")
        for task in tasks
    )
