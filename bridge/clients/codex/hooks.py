"""What Codex's hooks and MCP calls say, and what they accept."""

import re
from collections.abc import Mapping
from typing import Any

from bridge.clients import tool_inputs
from bridge.hooks import program
from claims.guard import patch_headers

NAME = "codex"
TOOL_PREFIX = "mcp__meat_proxy__"
# Set in the shell commands that it runs.
SESSION_VARIABLE = "CODEX_SESSION_ID"
# A hook's process is the shared daemon, which says nothing about one chat.
PID_VARIABLE = ""
OWN_META_KEY = "x-codex-turn-metadata"
_CALL_ID = re.compile(r"call_[\w-]{1,100}")


def handlers() -> dict[str, list[dict[str, Any]]]:
    """The groups that `install` adds under each event. Any change to one voids the person's trust in it."""
    timeouts = dict.fromkeys(("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"), program.TIMEOUT_S)
    timeouts |= {"Stop": program.STOP_TIMEOUT_S, "Interrupt": 3, "SessionEnd": 3}
    return {event: [{"hooks": [program.handler(NAME, timeout=seconds)]}] for event, seconds in timeouts.items()}


def edited_paths(tool: str, tool_input: Mapping[str, Any]) -> list[str]:
    patch = tool_input.get("command")
    if tool != "apply_patch" or not isinstance(patch, str):
        return []
    return patch_headers.paths_in(patch)


def command(tool: str, tool_input: Mapping[str, Any]) -> str:
    """The shell command that the tool runs, if any."""
    return "" if tool == "apply_patch" else tool_inputs.command(tool, tool_input)


def keep_going(text: str) -> dict[str, Any]:
    return {"decision": "block", "reason": text}


def evidence_in(meta: Mapping[str, Any], connection: str) -> dict[str, Any]:
    """Other clients send a `sessionId` too. Codex is known by its own key, or by a call that its hook announced."""
    session_id, call_id = meta.get("sessionId"), meta.get("callId")
    if not (session_id and OWN_META_KEY in meta):
        return {"tool_use_id": call_id} if session_id and _CALL_ID.fullmatch(str(call_id)) else {}
    subagent = meta.get("threadId", session_id) != session_id
    return {"runtime": NAME, "session_id": session_id, "tool_use_id": call_id or "", "subagent": subagent}
