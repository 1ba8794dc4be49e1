"""What Gemini CLI's hooks and MCP calls say, and what they accept."""

import json
from urllib.parse import unquote

from bridge.clients.contract import (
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
from bridge.clients.gemini import SHELL, folders
from bridge.clients.shared import likeness, tool_inputs
from bridge.installing.entries.connection import SERVER_NAME, TOOL_TIMEOUT_S
from rooms.home.trouble import UNEXPLAINED, Trouble, TroubleKind

EVENTS = {
    "SessionStart": Kind.CHAT_STARTED,
    "BeforeAgent": Kind.PROMPT,
    "BeforeTool": Kind.BEFORE_TOOL,
    "AfterTool": Kind.AFTER_TOOL,
    "Notification": Kind.APPROVAL_ASKED,
    "AfterAgent": Kind.STOP,
    "PreCompress": Kind.COMPACTED,
    "SessionEnd": Kind.CHAT_ENDED,
}
TOOL_PREFIX = f"mcp_{SERVER_NAME}_"
SHELL_TOOL, EDITORS = "run_shell_command", ("replace", "write_file")
# Gemini adds the first to every tool's schema. The second holds a result that `steps.py` hands back.
ADDED, HANDED_BACK = "wait_for_previous", "meat_proxy_result"
# Among the arguments with which `steps.py` starts the waiter: the call that is to follow.
THEN = "meat_proxy_then"
WAITER = "rewake"
# By the type of a prompt's details.
ASKED_ABOUT = {"exec": SHELL_TOOL, "ask_user": "ask_user"}
NO_ANSWER = "[no response text]"
UNANSWERED = Trouble(
    TroubleKind.ERROR, "Its turn ended with no answer, as when its quota is used up.", cause=UNEXPLAINED
)


class Gemini(Client):
    name, title = "gemini", "Gemini CLI"
    tested_version = "0.72.0"
    resume_command = ("gemini", "--resume")
    events = EVENTS
    essential_keys = ("session_id", "hook_event_name", "tool_name")
    # It cuts at 40,000 characters, its own wrapping included.
    result_bytes = 39_000
    is_held_with_a_notice = True
    shell = SHELL
    hook_shell = HookShell(posix="bash")
    hook_variables = local_variables = (shell.pid_variable, folders.VARIABLE)
    chat_variables = shell.unnamed_chat_variables
    in_its_shell = '[ "$GEMINI_CLI" = 1 ]'
    snippet = Snippet("~/.gemini/settings.json", both={"timeout": TOOL_TIMEOUT_S * 1000}, url_key="httpUrl")

    def parse(self, payload: Json, argument: str) -> Event:
        name, session_id = text_in(payload, "hook_event_name"), text_in(payload, "session_id")
        kind = _kind(name, payload)
        return Event(
            kind,
            name,
            session_id,
            cwd=text_in(payload, "cwd"),
            handler=argument,
            prompt=text_in(payload, "prompt"),
            tool=_asked_about(payload) if kind is Kind.APPROVAL_ASKED else self._tool_use(session_id, payload),
            by_clearing="clear" in (text_in(payload, "source"), text_in(payload, "reason")),
            trouble=UNANSWERED if kind is Kind.TURN_FAILED else None,
            transcript_path=text_in(payload, "transcript_path"),
            takes_context=kind in (Kind.CHAT_STARTED, Kind.PROMPT, Kind.AFTER_TOOL, Kind.TOOL_FAILED, Kind.STOP),
            follows_process=argument == WAITER,
        )

    def render(self, event: Event, verdict: Verdict) -> str:
        if verdict.denial:
            return json.dumps({"decision": "deny", "reason": verdict.denial})
        text = "\n".join(verdict.context)
        if event.kind is Kind.STOP:
            return json.dumps({"decision": "block", "reason": text})
        return json.dumps({"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}})

    def origin_of(self, call: McpCall) -> Origin | None:
        """Nothing in a call names the chat, but its BeforeTool hook has just reported the same tool and arguments."""
        if not (isinstance(call.meta.get("progressToken"), str) or ADDED in call.arguments):
            return None
        return Origin(likeness=likeness.of_call(call.tool, self.clean(call.arguments)), connection=call.connection)

    def clean(self, arguments: Json) -> Json:
        return {name: value for name, value in arguments.items() if name not in (ADDED, HANDED_BACK)}

    def handed_back(self, arguments: Json) -> str:
        return text_in(arguments, HANDED_BACK)

    def runs_in(self, pid: int) -> bool:
        from bridge.clients.gemini import processes  # Every shell verb loads this class, and psutil is slow to import.

        return processes.is_gemini(pid)

    def _tool_use(self, session_id: str, payload: Json) -> ToolUse:
        name, arguments = text_in(payload, "tool_name"), table_in(payload, "tool_input")
        context, response = table_in(payload, "mcp_context"), table_in(payload, "tool_response")
        server = text_in(context, "server_name")
        use = ToolUse(name, arguments=arguments)
        if server == SERVER_NAME or (not server and name.startswith(TOOL_PREFIX)):
            use.ours, use.result = name.removeprefix(TOOL_PREFIX), text_in(response, "returnDisplay")
        elif name in EDITORS:
            written = text_in(table_in(response, "returnDisplay"), "filePath")
            use.edited = [written] if written else _readings(arguments.get("file_path"))
            use.searches = name == "replace" and arguments.get("old_string") != ""
        else:
            known_as = f"mcp__{server}__{text_in(context, 'tool_name')}" if server else name
            use.edited = tool_inputs.written_by_server(known_as, arguments)
            use.command, use.is_opaque = tool_inputs.command(known_as, arguments), bool(server)
            use.folder = text_in(arguments, "dir_path") or tool_inputs.folder(arguments)
        use.id = likeness.call_id(session_id, use.ours or name, self.clean(arguments)) if name else ""
        return use


def _kind(name: str, payload: Json) -> Kind:
    kind, arguments = EVENTS.get(name, Kind.OTHER), table_in(payload, "tool_input")
    # Only a call that a hook has asked for has an original. Ours are no work, and Pause does not stop them half-way.
    is_the_relay = THEN in arguments or (HANDED_BACK in arguments and kind is Kind.BEFORE_TOOL)
    if is_the_relay and text_in(payload, "original_request_name").startswith(TOOL_PREFIX):
        return Kind.OTHER
    if kind is Kind.AFTER_TOOL and table_in(payload, "tool_response").get("error"):
        return Kind.TOOL_FAILED
    if kind is Kind.STOP and text_in(payload, "prompt_response") == NO_ANSWER:
        return Kind.TURN_FAILED
    if kind is Kind.COMPACTED and text_in(payload, "trigger") != "manual":  # It fires before every request.
        return Kind.OTHER
    if kind is Kind.APPROVAL_ASKED and text_in(payload, "notification_type") != "ToolPermission":
        return Kind.OTHER
    return kind


def _asked_about(payload: Json) -> ToolUse:
    details = table_in(payload, "details")
    if server := text_in(details, "serverName"):
        return ToolUse(f"mcp_{server}_{text_in(details, 'toolName')}")
    return ToolUse(ASKED_ABOUT.get(text_in(details, "type"), ""))


def _readings(path: object) -> list[str]:
    """Gemini drops NULs and a leading @, and decodes a path as if it were a URL."""
    if not isinstance(path, str):
        return []
    written = path.replace("\0", "")
    bare = written[1:].lstrip("/\\") if written.startswith("@") else written.removeprefix("file://")
    return list(dict.fromkeys(filter(None, (written, bare, unquote(bare)))))


CLIENT = Gemini()
