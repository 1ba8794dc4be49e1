"""What our plugin reports from inside OpenCode, which has no hooks that run a command. See `installing/plugin.js`."""

import json

from bridge.clients.contract import (
    Client,
    Event,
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
from bridge.clients.opencode import SHELL, failures
from bridge.clients.shared import tool_inputs
from bridge.installing.entries.connection import SERVER_NAME, TOOL_TIMEOUT_S
from bridge.transcripts.turns import text_of
from claims.guard import patch_headers
from rooms.home.trouble import Usage

EVENTS = {
    "session.opened": Kind.CHAT_STARTED,
    "chat.message": Kind.PROMPT,
    "tool.execute.before": Kind.BEFORE_TOOL,
    "tool.execute.after": Kind.AFTER_TOOL,
    "tool.execute.failed": Kind.TOOL_FAILED,
    "permission.asked": Kind.APPROVAL_ASKED,
    "permission.replied": Kind.APPROVAL_ANSWERED,
    "session.compacted": Kind.COMPACTED,
    "session.retry": Kind.OTHER,
    "session.error": Kind.TURN_FAILED,
    "session.interrupted": Kind.INTERRUPTED,
    "session.idle": Kind.STOP,
    "session.closed": Kind.CHAT_ENDED,
}
TOOL_PREFIX = f"{SERVER_NAME}_"
EDITORS, PATCHERS = ("edit", "multiedit", "write"), ("apply_patch", "patch")
# The plugin adds it to the arguments of our tools, since nothing else in a call names the chat.
CALLER = "meat_proxy_caller"
# The plugin sets it for the hooks of a chat that stays open between turns.
STAYS_OPEN = "OPENCODE_STAYS_OPEN"
WAITER = "rewake"
# The waiter's event once it has had to try again: the server may have missed the end of the turn.
STILL_IDLE = "session.still_idle"


class OpenCode(Client):
    name, title = "opencode", "OpenCode"
    tested_version = "1.19.5"
    # With `--session` it ignores `--prompt`.
    resume_command, resumes_with_a_prompt = ("opencode", "--session"), False
    events = EVENTS
    essential_keys = ("event", "sessionID", "subagentID", "tool", "callID")
    # The plugin abandons a hold when the model turns out to go on, and what that hook was about to print is lost.
    is_held_with_a_notice = True
    shell = SHELL
    shares_its_process = True
    hook_variables, local_variables = (shell.pid_variable, STAYS_OPEN), (shell.pid_variable,)
    chat_variables = (shell.session_variable, shell.pid_variable)
    in_its_shell = '[ -n "$OPENCODE_PID" ]'
    program_folders = ("~/.opencode/bin",)
    snippet = Snippet(
        "~/.config/opencode/opencode.json",
        "mcp",
        both={"timeout": TOOL_TIMEOUT_S * 1000},
        stdio={"type": "local"},
        http={"type": "remote", "oauth": False},
        env_key="environment",
        joins_command=True,
    )

    def parse(self, payload: Json, argument: str) -> Event:
        name, subagent, tokens = text_in(payload, "event"), text_in(payload, "subagentID"), payload.get("tokens")
        kind = EVENTS.get(name, Kind.OTHER)
        return Event(
            kind,
            name,
            text_in(payload, "sessionID"),
            cwd=text_in(payload, "directory"),
            handler=argument,
            is_subagent=bool(subagent),
            subagent_id=subagent[:200],
            permission_mode=text_in(payload, "agent"),
            prompt=text_in(payload, "prompt"),
            tool=_tool_use(payload),
            is_copy=payload.get("forked") is True,
            trouble=failures.of_error(table_in(payload, "error")) or failures.of_retry(table_in(payload, "retry")),
            usage=Usage(context_tokens=tokens) if isinstance(tokens, int) and 0 < tokens < 2**53 else None,
            takes_context=kind in (Kind.CHAT_STARTED, Kind.COMPACTED, Kind.PROMPT, Kind.AFTER_TOOL, Kind.STOP),
        )

    def render(self, event: Event, verdict: Verdict) -> str:
        return json.dumps({"denial": verdict.denial} if verdict.denial else {"context": "\n".join(verdict.context)})

    def origin_of(self, call: McpCall) -> Origin | None:
        caller = table_in(call.arguments, CALLER)
        if not (session_id := text_in(caller, "sessionID")):
            return None
        return Origin(session_id, _call_id(caller), subagent=bool(caller.get("subagentID")))

    def clean(self, arguments: Json) -> Json:
        return {name: value for name, value in arguments.items() if name != CALLER}


def _tool_use(payload: Json) -> ToolUse:
    name, server, arguments = text_in(payload, "tool"), text_in(payload, "server"), table_in(payload, "args")
    use = ToolUse(name, _call_id(payload), arguments)
    if name.startswith(TOOL_PREFIX):
        use.ours, use.result = name.removeprefix(TOOL_PREFIX), text_of(payload.get("content"))
    elif name in EDITORS:
        use.edited = [path] if (path := text_in(arguments, "filePath")) else []
    elif name in PATCHERS:
        use.edited = patch_headers.paths_in(patch) if isinstance(patch := arguments.get("patchText"), str) else []
    elif name != "task":  # Its `command` is the slash command that began it.
        known_as = f"mcp__{server}__{name.removeprefix(f'{server}_')}" if server else name
        use.edited, use.is_opaque = tool_inputs.written_by_server(known_as, arguments), bool(server)
        use.command, use.folder = tool_inputs.command(known_as, arguments), tool_inputs.folder(arguments)
    return use


def _call_id(call: Json) -> str:
    """The model's provider chooses it, and some count from zero in each chat."""
    own = text_in(call, "callID")
    return own and f"{text_in(call, 'subagentID') or text_in(call, 'sessionID')}:{own}"[:200]


CLIENT = OpenCode()
