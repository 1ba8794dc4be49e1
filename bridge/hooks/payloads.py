"""A hook as it arrives. Nothing here imports Django: on another machine, the hook reads its own payload."""

import json
import os
import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from bridge.clients import tool_inputs
from bridge.clients.dialects import DIALECTS, Dialect
from bridge.hook import CUT, MAX_PAYLOAD
from claims.guard.calls import ToolCall
from rooms.home import limits
from rooms.home.refused import Refused
from rooms.repositories.checkouts import MAX_PATH, check_path

if TYPE_CHECKING:
    from rooms.models import Chat

ID_LENGTH = 200
# The hook sends a dozen variables, of which PATH is the longest.
MAX_VARIABLES, VARIABLE_LENGTH = 50, 32 * 1024
# Sent among the variables by another machine's hook, when asked: what its disk says of the call.
FINDINGS = "MEATPROXY_FINDINGS"
# The other variables name that machine's sockets, screens and programs, which the server must not take for its own.
KEPT_FROM_ELSEWHERE = ("CLAUDE_PID", "CLAUDE_CODE_SESSION_ATTENDED", "CLAUDE_CODE_ENTRYPOINT")
# What is picked out of a payload that cannot be read whole. The clients put the first three before any model's text.
ESSENTIALS = ("session_id", "hook_event_name", "tool_name", "tool_use_id", "agent_id")
_SHORT_VALUE = re.compile(rb'\s*:\s*("(?:[^"\\]|\\.){0,1000}")')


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
    # Which limit it is past, if any. The call that it reports can then not be judged.
    excess: str = ""
    # Filled in before the first step runs.
    chat: "Chat" = None  # type: ignore[assignment]

    def text(self, field: str, most: int = MAX_PAYLOAD) -> str:
        value = self.payload.get(field)
        return _whole(value[:most]) if isinstance(value, str) and "\0" not in value else ""

    @property
    def event(self) -> str:
        return self.text("hook_event_name", ID_LENGTH)

    @property
    def session_id(self) -> str:
        return self.text("session_id")

    @property
    def cwd(self) -> str:
        return self.text("cwd")

    @property
    def workspace(self) -> str:
        """Where the chat works. `cwd` may be that of this one call."""
        return self.text("workspace_cwd") or self.cwd

    @property
    def is_subagent(self) -> bool:
        return bool(self.payload.get("agent_id"))

    @property
    def tool(self) -> str:
        return self.text("tool_name", 5 * ID_LENGTH)

    @property
    def tool_use_id(self) -> str:
        return self.text("tool_use_id", ID_LENGTH)

    @property
    def tool_input(self) -> dict[str, Any]:
        value = self.payload.get("tool_input")
        return value if isinstance(value, dict) else {}

    @property
    def is_our_tool(self) -> bool:
        return self.tool.startswith(self.dialect.TOOL_PREFIX)

    @cached_property
    def edited_paths(self) -> list[str]:
        by_server = [] if self.is_our_tool else tool_inputs.written_by_server(self.tool, self.tool_input)
        return list(map(_whole, by_server or self.dialect.edited_paths(self.tool, self.tool_input)))

    @cached_property
    def command(self) -> str:
        return "" if self.is_our_tool else self.dialect.command(self.tool, self.tool_input)

    @property
    def tool_call(self) -> ToolCall | None:
        """The call, if it is of a kind that can change a file. Other servers' MCP tools can."""
        edited, is_foreign = tuple(self.edited_paths), self.tool.startswith("mcp__") and not self.is_our_tool
        if self.command or edited or is_foreign:
            folder = _whole(tool_inputs.folder(self.tool_input)[:MAX_PATH]).replace("\0", "")
            cwd = os.path.join(self.cwd, folder) if folder else self.cwd  # noqa: PTH118 - It may be another system's.
            return ToolCall(self.chat, self.tool_use_id, cwd, edited, self.command)
        return None

    @property
    def result(self) -> str:
        """The text of a result of one of our tools, which is never longer than this lets through."""
        response = self.payload.get("tool_response")
        blocks = response.get("content") if isinstance(response, dict) else response
        if not isinstance(blocks, list):
            blocks = [{"text": blocks}] if isinstance(blocks, str) else []
        texts = (str(block.get("text", "")) for block in blocks if isinstance(block, dict))
        return "\n".join(texts)[: 2 * limits.RESULT_BYTES]


def _whole(text: str) -> str:
    """JSON can hold half of a surrogate pair, which neither a database nor a file name can."""
    return text.encode(errors="replace").decode()


def parse(client: str, handler: str, body: bytes, machine: str = "") -> Hook:
    """The body is as `bridge/hook.py` sends it: variables, each ended by a NUL, then the client's JSON."""
    if client not in DIALECTS:
        raise Refused(f"there is no client {client!r}. Use one of: {', '.join(DIALECTS)}.")
    variables, _, document = body.rpartition(b"\0")
    pairs = (
        pair.decode(errors="replace").partition("=") for pair in variables.split(b"\0", MAX_VARIABLES)[:MAX_VARIABLES]
    )
    sent = {name[:ID_LENGTH]: value for name, _, value in pairs if name}
    findings, excess = sent.pop(FINDINGS, ""), ""
    if sent.pop(CUT, "") or len(findings) > MAX_PAYLOAD // 8:
        excess = f"the call is over {MAX_PAYLOAD >> 20} MiB"
    elif not limits.structure_fits(document):
        excess = f"the call has over {limits.STRUCTURE_BYTES >> 10} KiB of JSON outside its strings"
    try:
        payload = _essentials(document) if excess else json.loads(document)
    except (ValueError, RecursionError) as error:
        if not (payload := _essentials(document)):
            raise Refused(f"the hook's payload is not JSON ({error}). Pass on the client's stdin unchanged.") from None
        excess = "the call's JSON is broken or nested too deep"
    kept = {name: value[:VARIABLE_LENGTH] for name, value in sent.items() if not machine or name in KEPT_FROM_ELSEWHERE}
    hook = Hook(DIALECTS[client], handler, payload, kept, machine, findings)
    if not (isinstance(payload, dict) and hook.event and 0 < len(hook.session_id) <= ID_LENGTH):
        raise Refused("the hook's payload lacks session_id or hook_event_name. Pass on the client's stdin unchanged.")
    hook.excess = _drop_excess(hook) or excess
    return hook


def _essentials(document: bytes) -> dict[str, str]:
    found = {}
    for name in ESSENTIALS:
        start = document.find(key := f'"{name}"'.encode())
        if start >= 0 and (value := _SHORT_VALUE.match(document, start + len(key))):
            with suppress(ValueError):
                found[name] = json.loads(value[1])
    return found


def _drop_excess(hook: Hook) -> str:
    """Take out whatever is too much for the steps to work through. Returns why, if the call could change files."""
    excess, changes_files = "", hook.tool_call is not None
    for field in ("cwd", "workspace_cwd"):
        try:
            check_path(hook.text(field))
        except Refused as refusal:
            excess = f"its working directory is past a limit ({refusal.reason.partition(', and')[0]})"
            del hook.payload[field]
    if len(hook.edited_paths) > limits.EDITED_FILES:
        excess = f"it edits {len(hook.edited_paths):,} files, and the limit is {limits.EDITED_FILES:,}"
    elif sum(path.count("/") for path in hook.edited_paths) > limits.EDITED_FOLDERS:
        excess = f"its paths go through over {limits.EDITED_FOLDERS:,} folders in all"
    else:
        return excess if changes_files else ""
    hook.edited_paths = []
    return excess
