import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from bridge.hooks.payloads import Hook
from claims.guard.inspection import Findings
from rooms.models import Chat

# Claude replaces more than 10,000 characters with a preview, and Codex cuts at about 2,500 tokens.
OUTPUT_BYTES = 8_000


@dataclass
class Verdict:
    """What the steps have decided so far."""

    # Refuses the tool call, whatever happens after. Of the later steps, only those that record still run.
    denial: str = ""
    # Shown to the model. At a Stop, that makes the chat keep going.
    context: list[str] = field(default_factory=list)
    # Printed as it is, in place of the above.
    output: str = ""
    # Tells the hook to call again and park: a ticket that starts with a parker's name, and for how many seconds.
    park: tuple[str, float] | None = None
    # Tells another machine's hook to call again with what the call would do to these paths. Skips the later steps.
    to_inspect: list[str] | None = None
    # What the guard found that the call would change, if it looked.
    findings: Findings | None = None
    # What the steps that may only read would have written. It is given the chat, once the heartbeat has stored that.
    to_record: list[Callable[[Chat], None]] = field(default_factory=list)

    @property
    def is_final(self) -> bool:
        return bool(self.denial) or self.to_inspect is not None

    def printed_for(self, hook: Hook) -> str:
        if self.output or not (self.denial or self.context):
            return self.output
        text = "\n".join(self.context)
        if hook.event == "Stop":
            return json.dumps(hook.dialect.keep_going(text))
        specific: dict[str, Any] = {"additionalContext": text}
        if self.denial:
            specific = {"permissionDecision": "deny", "permissionDecisionReason": self.denial}
        return json.dumps({"hookSpecificOutput": {"hookEventName": hook.event, **specific}})
