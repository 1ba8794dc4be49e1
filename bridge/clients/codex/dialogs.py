"""Codex's question tools: what they ask, and how its app-server takes an answer."""

from typing import Any

from bridge import hook_program
from bridge.clients.codex.hooks import NAME

BLOCKING, ASYNC = TOOLS = ("request_user_input", "request_user_input_async")


def handlers() -> dict[str, list[dict[str, Any]]]:
    """The groups that `install --dialogs` adds. The hook only tells the server, and returns at once."""
    handler = {"type": "command", "command": hook_program.command(NAME, "dialog"), "timeout": 10}
    return {"PreToolUse": [{"matcher": "|".join(TOOLS), "hooks": [handler]}]}
