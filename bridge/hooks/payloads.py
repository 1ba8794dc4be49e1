"""A hook as it arrives. Nothing here imports Django: on another machine, the hook reads its own payload."""

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from bridge.clients.dialects import DIALECTS, Dialect
from claims.calls import ToolCall
from rooms.refused import Refused

if TYPE_CHECKING:
    from rooms.models import Chat

ID_LENGTH = 200
# Both clients call it this, and pass its text as `command`.
SHELL = "Bash"
# Sent among the variables by another machine's hook, when asked: what its disk says of the call.
FINDINGS = "MEATPROXY_FINDINGS"
# The other variables name that machine's sockets, screens and programs, which the server must not take for its own.
KEPT_FROM_ELSEWHERE = ("CLAUDE_PID", "CLAUDE_CODE_SESSION_ATTENDED", "CLAUDE_CODE_ENTRYPOINT")


@dataclass
class Hook:
    """One firing of a client's hook, in terms that are the same for every client."""

    dialect: Dialect
    # Which of an event's handlers this is: "" for the usual one, else its argument, such as "rewake".
    handler: str
    payload: dict[str, Any]
    environment: dict[str, str]
    machine: str = ""
    findings: str = ""
    # Filled in before the first step runs.
    chat: "Chat" = None  # type: ignore[assignment]

    def text(self, field: str) -> str:
        value = self.payload.get(field)
        return _whole(value) if isinstance(value, str) and "\0" not in value else ""

    @property
    def event(self) -> str:
        return self.text("hook_event_name")

    @property
    def session_id(self) -> str:
        return self.text("session_id")

    @property
    def cwd(self) -> str:
        return self.text("cwd")

    @property
    def is_subagent(self) -> bool:
        return bool(self.payload.get("agent_id"))

    @property
    def tool(self) -> str:
        return self.text("tool_name")

    @property
    def tool_use_id(self) -> str:
        return self.text("tool_use_id")[:ID_LENGTH]

    @property
    def tool_input(self) -> dict[str, Any]:
        value = self.payload.get("tool_input")
        return value if isinstance(value, dict) else {}

    @property
    def is_our_tool(self) -> bool:
        return self.tool.startswith(self.dialect.TOOL_PREFIX)

    @property
    def edited_paths(self) -> list[str]:
        return list(map(_whole, self.dialect.edited_paths(self.tool, self.tool_input)))

    @property
    def tool_call(self) -> ToolCall | None:
        """The call, if it is of a kind that can change a file. Other servers' MCP tools can."""
        command = self.tool_input.get("command") if self.tool == SHELL else ""
        edited, is_foreign = tuple(self.edited_paths), self.tool.startswith("mcp__") and not self.is_our_tool
        if isinstance(command, str) and (command or edited or is_foreign):
            return ToolCall(self.chat, self.tool_use_id, self.cwd, edited, command)
        return None

    @property
    def result(self) -> str:
        """The text of an MCP tool's result."""
        response = self.payload.get("tool_response")
        blocks = response.get("content") if isinstance(response, dict) else response
        if not isinstance(blocks, list):
            return blocks if isinstance(blocks, str) else ""
        return "\n".join(str(block.get("text", "")) for block in blocks if isinstance(block, dict))


def _whole(text: str) -> str:
    """JSON can hold half of a surrogate pair, which neither a database nor a file name can."""
    return text.encode(errors="replace").decode()


def parse(client: str, handler: str, body: bytes, machine: str = "") -> Hook:
    """The body is as `bridge/hook.py` sends it: variables, each ended by a NUL, then the client's JSON."""
    if client not in DIALECTS:
        raise Refused(f"there is no client {client!r}. Use one of: {', '.join(DIALECTS)}.")
    variables, _, document = body.rpartition(b"\0")
    try:
        payload = json.loads(document)
    except (ValueError, RecursionError) as error:
        raise Refused(f"the hook's payload is not JSON ({error}). Pass on the client's stdin unchanged.") from None
    pairs = (pair.partition("=") for pair in variables.decode(errors="replace").split("\0") if pair)
    sent = {name: value for name, _, value in pairs}
    kept = {name: value for name, value in sent.items() if not machine or name in KEPT_FROM_ELSEWHERE}
    hook = Hook(DIALECTS[client], handler, payload, kept, machine, sent.get(FINDINGS, ""))
    if not (isinstance(payload, dict) and hook.event and 0 < len(hook.session_id) <= ID_LENGTH):
        raise Refused("the hook's payload lacks session_id or hook_event_name. Pass on the client's stdin unchanged.")
    return hook
