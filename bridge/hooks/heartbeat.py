"""What any hook tells us about its chat."""

from bridge.hooks.payloads import Hook
from rooms import changes, chats, clock
from rooms.database import write
from rooms.mail import wakeups
from rooms.models import Chat

# Whether a Stop ends the turn is for its steps to say.
MID_TURN = ("UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure")


def record(hook: Hook) -> Chat:
    pid = hook.environment.get(hook.dialect.PID_VARIABLE, "")
    with write():
        chat = chats.record(
            hook.dialect.NAME,
            hook.session_id,
            hook.machine,
            cwd="" if hook.is_subagent else hook.text("workspace_cwd") or hook.cwd,
            pid=int(pid) if pid.isdecimal() and len(pid) < 10 else None,
            hooked_at=clock.now(),
            environment=hook.environment,
            **({} if hook.is_subagent else _facts(hook)),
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
