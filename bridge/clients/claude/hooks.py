"""What Claude Code's hooks and MCP calls say, and what they accept."""

from collections.abc import Mapping
from typing import Any

from bridge import hook_program

NAME = "claude"
TOOL_PREFIX = "mcp__meat-proxy__"
# Set in the shell commands that it runs.
SESSION_VARIABLE = "CLAUDE_CODE_SESSION_ID"
PID_VARIABLE = "CLAUDE_PID"
PATH_FIELDS = {"Edit": "file_path", "Write": "file_path", "MultiEdit": "file_path", "NotebookEdit": "notebook_path"}
# Above the longest HOOK_WAIT, so that changing that setting needs no new install.
STOP_TIMEOUT_S = 3660


def handlers() -> dict[str, list[dict[str, Any]]]:
    """The groups that `install` adds under each event."""
    quick = {"type": "command", "command": hook_program.command(NAME), "timeout": 10}
    events = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "SessionEnd")
    return {event: [{"hooks": [quick]}] for event in events} | {
        "Stop": [{"hooks": [quick | {"timeout": STOP_TIMEOUT_S}]}]
    }


def edited_paths(tool: str, tool_input: Mapping[str, Any]) -> list[str]:
    path = tool_input.get(PATH_FIELDS.get(tool, ""))
    return [path] if isinstance(path, str) else []


def keep_going(text: str) -> dict[str, Any]:
    # A `block` would be shown to the person as a problem, and to the model twice.
    return {"hookSpecificOutput": {"hookEventName": "Stop", "additionalContext": text}}


def evidence_in(meta: Mapping[str, Any], connection: str) -> dict[str, Any]:
    """No request names the chat, but its PreToolUse hook has just reported the same tool-use id."""
    tool_use_id = meta.get("claudecode/toolUseId")
    return {"tool_use_id": tool_use_id, "connection": connection} if tool_use_id else {}
