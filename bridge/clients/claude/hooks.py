"""What Claude Code's hooks and MCP calls say, and what they accept."""

import shlex
from collections.abc import Mapping
from typing import Any

from bridge.clients import tool_inputs
from bridge.hooks import program

NAME = "claude"
TOOL_PREFIX = "mcp__meat-proxy__"
# Set in the shell commands that it runs.
SESSION_VARIABLE = "CLAUDE_CODE_SESSION_ID"
PID_VARIABLE = "CLAUDE_PID"
PATH_FIELDS = {"Edit": "file_path", "Write": "file_path", "MultiEdit": "file_path", "NotebookEdit": "notebook_path"}
# Every Stop starts a fresh waiter. A chat that is idle for longer than this is woken through its inbox.
WAITER_S = 24 * 3600


def handlers() -> dict[str, list[dict[str, Any]]]:
    """The groups that `install` adds under each event."""
    quick = program.handler(NAME)
    waiter = {
        "type": "command",
        "command": program.rewake_command(NAME),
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
        "PostToolUse": [{"hooks": [quick]}, {"matcher": f"{TOOL_PREFIX}.*", "hooks": [waiter]}],
        "PostToolUseFailure": [{"hooks": [quick]}],
        "Stop": [{"hooks": [program.handler(NAME, timeout=program.STOP_TIMEOUT_S), waiter]}],
        "ConfigChange": [{"hooks": [quick]}],
        "SessionEnd": [{"hooks": [quick]}],
    }


def edited_paths(tool: str, tool_input: Mapping[str, Any]) -> list[str]:
    path = tool_input.get(PATH_FIELDS.get(tool, ""))
    return [path] if isinstance(path, str) else []


def command(tool: str, tool_input: Mapping[str, Any]) -> str:
    """The shell command that the tool runs, or one that does the same."""
    if tool == "ExitWorktree" and tool_input.get("action") == "remove":
        return 'git worktree remove "$(git rev-parse --show-toplevel)"'
    text = "" if tool == "SlashCommand" else tool_inputs.command(tool, tool_input)
    return shlex.join(["pwsh", "-Command", text]) if text and tool == "PowerShell" else text


def keep_going(text: str) -> dict[str, Any]:
    # A `block` would be shown to the person as a problem, and to the model twice.
    return {"hookSpecificOutput": {"hookEventName": "Stop", "additionalContext": text}}


def evidence_in(meta: Mapping[str, Any], connection: str) -> dict[str, Any]:
    """No request names the chat, but its PreToolUse hook has just reported the same tool-use id."""
    tool_use_id = meta.get("claudecode/toolUseId")
    return {"tool_use_id": tool_use_id, "connection": connection} if tool_use_id else {}
