"""The hooks that `install` adds to Codex."""

from typing import Any

from bridge.clients.codex import CLIENT
from bridge.hooks import program


def handlers() -> dict[str, list[dict[str, Any]]]:
    """The groups that `install` adds under each event. Any change to one voids the person's trust in it."""
    timeouts = dict.fromkeys(("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"), program.TIMEOUT_S)
    timeouts |= {"Stop": program.STOP_TIMEOUT_S, "Interrupt": 3, "SessionEnd": 3}
    return {event: [{"hooks": [program.handler(CLIENT.name, timeout=seconds)]}] for event, seconds in timeouts.items()}
