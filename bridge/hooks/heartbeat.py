"""What any hook tells us about its chat."""

from functools import partial

from bridge.hooks.payloads import Hook
from rooms import clock
from rooms.core import changes
from rooms.core.database import unsynced, write
from rooms.mail import wakeups
from rooms.members import chats
from rooms.models import Chat

# Whether a Stop ends the turn is for its steps to say.
MID_TURN = ("UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure")
# Of our own tools, only these are work. The rest talk or wait.
RUN_COMMANDS = ("run_with_secret", "run_with_sudo")
# More than any client runs at once.
MAX_RUNNING = 50


def record(hook: Hook, *, is_denied: bool = False) -> Chat:
    pid = hook.environment.get(hook.dialect.PID_VARIABLE, "")
    with unsynced(), write():
        chat = chats.record(
            hook.dialect.NAME,
            hook.session_id,
            hook.machine,
            cwd="" if hook.is_subagent else hook.workspace,
            pid=int(pid) if pid.isdecimal() and len(pid) < 10 else None,
            hooked_at=clock.now(),
            environment=hook.environment,
            **({} if hook.is_subagent else _facts(hook)),
            observe=partial(_work, hook, is_denied),
        )
        if not hook.is_subagent:
            _follow(hook, chat)
    return chat


def _facts(hook: Hook) -> dict[str, object]:
    facts: dict[str, object] = {}
    if hook.event in MID_TURN:
        facts["busy"] = True
    if hook.event == "UserPromptSubmit":
        facts["prompted_at"] = clock.now()
    if mode := hook.text("permission_mode"):
        facts["permission_mode"] = mode[:64]
    return facts


def _work(hook: Hook, is_denied: bool, chat: Chat) -> dict[str, object]:
    """Whether the chat is at work, which keeps its claims."""
    # Between turns no call is running, though one that failed or was refused has had no hook to say so.
    if hook.event == "Stop" and not hook.is_subagent:
        running = [chats.IN_BACKGROUND] if _leaves_work_running(hook) else []
        return {"running_calls": running, "worked_at": clock.now()} if running or chat.running_calls else {}
    if hook.event == "UserPromptSubmit" and not hook.is_subagent:
        return chats.calls_ended(chat)
    if hook.event not in MID_TURN or is_denied or (hook.is_our_tool and not hook.tool.endswith(RUN_COMMANDS)):
        return {}
    running = [call for call in chat.running_calls if call != hook.tool_use_id]
    # An edit takes no time, so one that has not ended has failed, or is waiting for a person.
    if hook.event == "PreToolUse" and not hook.edited_paths:
        running.append(hook.tool_use_id)
    return {"worked_at": clock.now(), "running_calls": running[-MAX_RUNNING:]}


def _leaves_work_running(hook: Hook) -> bool:
    """A command or a subagent in the background, as a long test run must be. A `wait` that was moved there is none."""
    tasks = hook.payload.get("background_tasks")
    return isinstance(tasks, list) and any(
        isinstance(task, dict) and task.get("status") == "running" and task.get("type") in ("shell", "subagent")
        for task in tasks
    )


def _follow(hook: Hook, chat: Chat) -> None:
    if chat.woken_by:
        # A wake-up that was given up on has come through after all, as when the person approves it.
        is_late = wakeups.SIGNATURE in hook.text("prompt")
        faults = {route: why for route, why in chat.wake_faults.items() if not (is_late and route == chat.woken_by)}
        chats.update(chat, woken_by="", wake_faults=faults)
    if hook.event == "SessionEnd":
        chats.end(chat)
    elif hook.event == "Interrupt":
        wakeups.respect_interrupt(chat, clock.now())
        chats.update(chat, busy=False)
    elif hook.event == "SessionStart" and hook.text("source") != "compact":
        _start_afresh(hook, chat)


def _start_afresh(hook: Hook, chat: Chat) -> None:
    """A resumed chat may be in another process now, and of another version."""
    if hook.dialect.PID_VARIABLE:
        if hook.text("source") == "clear":
            chats.end_others_in_process(chat)
    else:
        chats.update(chat, pid=None, pid_started=None)
    chats.update(chat, wake_route="", wake_faults={}, waiter=0)
    changes.announce(chats.STARTED)
