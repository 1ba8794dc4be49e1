"""The hooks that `install` adds to Claude Code."""

from typing import Any

from bridge.clients.claude import CLIENT
from bridge.hooks import program

# Every Stop starts a fresh waiter. A chat that is idle for longer than this is woken through its inbox.
WAITER_S = 24 * 3600


def handlers() -> dict[str, list[dict[str, Any]]]:
    """The groups that `install` adds under each event."""
    quick = program.handler(CLIENT.name)
    waiter = {
        "type": "command",
        "command": program.rewake_command(CLIENT.name),
        "timeout": WAITER_S + 60,
        # A version that does not know `asyncRewake` must still run it in the background.
        "async": True,
        "asyncRewake": True,
        "rewakeSummary": "Meat Proxy has news",
        "rewakeMessage": "Notice:",
    }
    return {
        "SessionStart": [{"hooks": [quick]}],
        # Esc fires no Stop, so a waiter is also started by a prompt, and by the call that joins.
        "UserPromptSubmit": [{"hooks": [quick, waiter]}],
        "PreToolUse": [{"hooks": [quick]}],
        "PostToolUse": [{"hooks": [quick]}, {"matcher": f"{CLIENT.tool_prefix}.*", "hooks": [waiter]}],
        "PostToolUseFailure": [{"hooks": [quick]}],
        "Stop": [{"hooks": [program.handler(CLIENT.name, timeout=program.STOP_TIMEOUT_S), waiter]}],
        "ConfigChange": [{"hooks": [quick]}],
        "SessionEnd": [{"hooks": [quick]}],
    }
