"""What any hook tells us about its chat."""

from bridge.hooks.payloads import Hook
from rooms import chats, clock
from rooms.database import write
from rooms.models import Chat

BUSY_AFTER = {"UserPromptSubmit": True, "PreToolUse": True, "PostToolUse": True, "Stop": False, "Interrupt": False}


def record(hook: Hook) -> Chat:
    facts: dict[str, object] = {"hooked_at": clock.now(), "environment": hook.environment}
    if not hook.is_subagent:
        if hook.event in BUSY_AFTER:
            facts["busy"] = BUSY_AFTER[hook.event]
        if hook.event == "UserPromptSubmit":
            facts["prompted_at"] = clock.now()
        if mode := hook.text("permission_mode"):
            facts["permission_mode"] = mode[:64]
    pid = hook.environment.get(hook.dialect.PID_VARIABLE, "")
    with write():
        chat = chats.record(
            hook.dialect.NAME,
            hook.session_id,
            cwd="" if hook.is_subagent else hook.text("workspace_cwd") or hook.cwd,
            pid=int(pid) if pid.isdecimal() and len(pid) < 10 else None,
            **facts,
        )
        if hook.event == "SessionEnd":
            chats.end(chat)
    return chat
