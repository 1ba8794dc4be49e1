"""What Copilot CLI's hooks and MCP calls say, and what they accept."""

import json
import re
from contextlib import suppress

from bridge.clients.contract import (
    AFTER_A_TOOL,
    Client,
    Event,
    HookShell,
    Json,
    Kind,
    McpCall,
    Origin,
    Snippet,
    ToolUse,
    Verdict,
    table_in,
    text_in,
)
from bridge.clients.copilot import SHELL, failures, folders, subagents
from bridge.clients.shared import likeness, tool_inputs
from bridge.installing.entries.connection import SERVER_NAME, TOOL_TIMEOUT_S
from claims.guard import patch_headers
from rooms.home.trouble import TroubleKind

# It follows `preToolUse`, and may set the `_meta` of the call.
BEFORE_MCP_CALL = "preMcpToolCall"
EVENTS = {
    "sessionStart": Kind.CHAT_STARTED,
    "userPromptSubmitted": Kind.PROMPT,
    "preToolUse": Kind.BEFORE_TOOL,
    BEFORE_MCP_CALL: Kind.OTHER,
    "postToolUse": Kind.AFTER_TOOL,
    "postToolUseFailure": Kind.TOOL_FAILED,
    "notification": Kind.APPROVAL_ASKED,
    "errorOccurred": Kind.TURN_FAILED,
    "preCompact": Kind.COMPACTED,
    "agentStop": Kind.STOP,
    "sessionEnd": Kind.CHAT_ENDED,
}
WAITER = "rewake"
# Its ids are UUIDs. No more than this is stored.
ID_LENGTH = 200
TOOL_PREFIX = f"{SERVER_NAME}-"
META_KEY = f"{SERVER_NAME}/copilot"
# The notifications which say that it waits for the person.
PROMPTS = ("permission_prompt", "elicitation_dialog")
# Set only for the hooks of a chat in a terminal, though that is not documented.
TERMINAL_VARIABLE = "COPILOT_LOADER_PID"
EDITORS = ("edit", "create", "str_replace", "insert", "str_replace_editor")
# They type into a shell that is already running.
TYPISTS = ("write_bash", "write_powershell")
_KEY_PRESS = re.compile(r"\{enter\}")


class Copilot(Client):
    name, title = "copilot", "Copilot CLI"
    tested_version = "1.0.102"
    resume_command = ("copilot", "--resume")
    events, needs_event_named = EVENTS, True
    essential_keys = ("sessionId", "toolName", "parentAgentId")
    # Past 20,480 bytes, its model gets a preview and the path of a file.
    result_bytes = 20_000
    is_held_with_a_notice = True
    bash_tools = ("bash", "write_bash")
    shell = SHELL
    hook_shell = HookShell(posix="bash", windows_key="powershell")
    local_variables = (shell.pid_variable, folders.VARIABLE)
    hook_variables = (*local_variables, TERMINAL_VARIABLE)
    chat_variables = (shell.session_variable, TERMINAL_VARIABLE, "COPILOT_PROJECT_DIR")
    in_its_shell = '[ "$COPILOT_CLI" = 1 ]'
    snippet = Snippet(
        "~/.copilot/mcp-config.json",
        both={"tools": ["*"], "timeout": TOOL_TIMEOUT_S * 1000},
        stdio={"type": "local"},
        http={"type": "http"},
    )

    def parse(self, payload: Json, argument: str) -> Event:
        own_id, parent = text_in(payload, "sessionId"), text_in(payload, "parentAgentId")[:ID_LENGTH]
        subagent_id = own_id[:ID_LENGTH] if parent else ""
        event = Event(
            EVENTS.get(argument, Kind.OTHER),
            argument,
            subagents.chat_of(subagent_id, parent) if parent else own_id,
            cwd=text_in(payload, "cwd"),
            handler=WAITER if argument == WAITER else "",
            is_subagent=bool(parent),
            subagent_id=subagent_id,
            prompt=text_in(payload, "prompt"),
            tool=_tool_use(own_id, payload),
            transcript_path=text_in(payload, "transcriptPath"),
        )
        if event.kind is Kind.APPROVAL_ASKED:
            event.kind = event.kind if text_in(payload, "notification_type") in PROMPTS else Kind.OTHER
            event.tool.name = "bash" if text_in(payload, "message").startswith("Run command") else ""
        elif event.kind is Kind.TURN_FAILED:
            _read_failure(event, payload)
        # Context at a notification would start a turn.
        event.takes_context = event.kind in (Kind.CHAT_STARTED, Kind.PROMPT, Kind.BEFORE_TOOL, *AFTER_A_TOOL, Kind.STOP)
        return event

    def render(self, event: Event, verdict: Verdict) -> str:
        if verdict.denial:
            return json.dumps({"permissionDecision": "deny", "permissionDecisionReason": verdict.denial})
        text = "\n".join(verdict.context)
        if event.kind is Kind.STOP:
            return json.dumps({"decision": "block", "reason": text})
        return json.dumps(json.loads(verdict.output or "{}") | {"additionalContext": text})

    def origin_of(self, call: McpCall) -> Origin | None:
        """By the mark that `steps.py` has had it put on the call."""
        mark = table_in(call.meta, META_KEY)
        if not (session_id := text_in(mark, "chat")):
            return None
        return Origin(session_id, text_in(mark, "call"), subagent=mark.get("subagent") is True)

    def runs_in(self, pid: int) -> bool:
        from bridge.clients.shared import processes  # Every shell verb loads this class, and psutil is slow to import.

        return processes.runs(pid, ("copilot",))


CLIENT = Copilot()


def _read_failure(event: Event, payload: Json) -> None:
    """The hook fires for each attempt, and calls even the last recoverable. Only a used-up quota is sure to stay."""
    trouble = failures.trouble_in(table_in(payload, "error"))
    is_final = trouble.kind == TroubleKind.LIMIT or payload.get("recoverable") is False
    if is_final and text_in(payload, "errorContext") == "model_call":
        event.trouble = trouble
    else:
        event.kind = Kind.OTHER


def _tool_use(caller_id: str, payload: Json) -> ToolUse:
    name, given = text_in(payload, "toolName"), payload.get("toolArgs", payload.get("arguments"))
    if server := text_in(payload, "serverName"):
        name = f"{server}-{name}"
    use = ToolUse(name, arguments=(arguments := _as_table(given)))
    if name.startswith(TOOL_PREFIX) and server in ("", SERVER_NAME):
        use.ours = name.removeprefix(TOOL_PREFIX)
        use.result = text_in(table_in(payload, "toolResult"), "textResultForLlm")
    elif name == "apply_patch":
        texts = (text for text in arguments.values() if isinstance(text, str))
        use.edited = [path for text in texts for path in patch_headers.paths_in(text)]
    elif name in EDITORS:
        path = arguments.get("path")
        use.edited = [path] if isinstance(path, str) and path and arguments.get("command") != "view" else []
    elif name in TYPISTS:
        use.command = _KEY_PRESS.sub("\n", text_in(arguments, "input"))
    else:
        use.is_opaque = "-" in name  # Only an MCP server's tools have one, after the server's name.
        known_as = f"mcp__{name.replace('-', '__', 1)}" if use.is_opaque else name
        use.edited = tool_inputs.written_by_server(known_as, arguments)
        use.command, use.folder = tool_inputs.command(known_as, arguments), tool_inputs.folder(arguments)
    use.id = likeness.call_id(caller_id, name, arguments) if name else ""
    return use


def _as_table(given: object) -> Json:
    """A patch comes as bare text, and GitHub's reference has all arguments as JSON in a string."""
    if not isinstance(given, str):
        return given if isinstance(given, dict) else {}
    with suppress(ValueError, RecursionError):
        if isinstance(decoded := json.loads(given), dict):
            return decoded
    return {"input": given}
