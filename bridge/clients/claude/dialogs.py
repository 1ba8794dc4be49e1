"""Claude Code's question and plan dialogs: what they ask, and how a hook answers them."""

from typing import Any

from bridge import hook_program
from bridge.clients.claude.hooks import NAME

QUESTIONS, PLAN = TOOLS = ("AskUserQuestion", "ExitPlanMode")
# A dialog can stay open over a weekend.
WAIT_S = 3 * 86400


def handlers() -> dict[str, list[dict[str, Any]]]:
    """The groups that `install --dialogs` adds. The hook runs while the dialog is on screen."""
    handler = {"type": "command", "command": hook_program.command(NAME, "dialog"), "timeout": WAIT_S + 60}
    return {"PermissionRequest": [{"matcher": "|".join(TOOLS), "hooks": [handler]}]}
