"""What Codex's hooks and MCP calls say, and what they accept."""

import re
from dataclasses import replace

from bridge.clients.codex import SHELL
from bridge.clients.contract import Event, HookShell, Json, Kind, McpCall, Origin, Snippet, Verdict, text_in
from bridge.clients.shared import tool_inputs
from bridge.clients.shared.hook_format import SharedFormatClient, block
from bridge.installing.entries.connection import TOOL_TIMEOUT_S
from claims.guard import patch_headers
from rooms.home.trouble import Trouble, TroubleKind

EVENTS = {
    "SessionStart": Kind.CHAT_STARTED,
    "UserPromptSubmit": Kind.PROMPT,
    "PreToolUse": Kind.BEFORE_TOOL,
    "PermissionRequest": Kind.APPROVAL_ASKED,
    "PostToolUse": Kind.AFTER_TOOL,
    "Stop": Kind.STOP,
    "Interrupt": Kind.INTERRUPTED,
    "SessionEnd": Kind.CHAT_ENDED,
}
OWN_META_KEY = "x-codex-turn-metadata"
# The shim's first answer waits for a server that may be starting for the first time.
STARTUP_S = 60
# A failed model request has its cause only in words. These failures end the turn; any other may be tried again.
_LIMIT = re.compile("hit your usage limit|quota exceeded", re.IGNORECASE)
_CALL_ID = re.compile(r"call_[\w-]{1,100}")


class Codex(SharedFormatClient):
    """It has no `pid_variable`: a hook's process is the shared daemon, which says nothing about one chat."""

    name, title = "codex", "Codex"
    tested_version = "0.177.3"
    resume_command = ("codex", "resume")
    events = EVENTS
    tool_prefix = "mcp__meat_proxy__"
    shell = SHELL
    hook_shell = HookShell(posix="", windows_key="commandWindows", may_be_cmd=True)
    hooks_know_the_screen = False
    chat_variables = (shell.session_variable, "CODEX_THREAD_ID")
    in_its_shell = '[ -n "$CODEX_THREAD_ID" ]'
    snippet = Snippet(
        "~/.codex/config.toml",
        "mcp_servers",
        # In code mode a call that waits is left running when the model moves on, and its mail is never seen.
        both={"tool_timeout_sec": TOOL_TIMEOUT_S, "omit_tools_from": ["deferred", "code_mode"]},
        stdio={"startup_timeout_sec": STARTUP_S},
        headers_command_key="http_headers_helper",
    )

    def parse(self, payload: Json, argument: str) -> Event:
        event = super().parse(payload, argument)
        event.may_go_on = event.kind is Kind.CHAT_ENDED  # A rewind, or a restart of its app-server, unloads it too.
        if event.name == "PostModelRequest":
            event.is_subagent |= text_in(payload, "thread_id") not in ("", event.session_id)
            if _LIMIT.search(error := text_in(payload, "error")):
                return replace(event, kind=Kind.TURN_FAILED, trouble=Trouble(TroubleKind.LIMIT, error))
        return event

    def edited_by(self, tool: str, arguments: Json) -> list[str]:
        patch = arguments.get("command")
        return patch_headers.paths_in(patch) if tool == "apply_patch" and isinstance(patch, str) else []

    def command_of(self, tool: str, arguments: Json) -> str:
        return "" if tool == "apply_patch" else tool_inputs.command(tool, arguments)

    def render(self, event: Event, verdict: Verdict) -> str:
        return block("\n".join(verdict.context)) if event.kind is Kind.STOP else super().render(event, verdict)

    def origin_of(self, call: McpCall) -> Origin | None:
        """Other clients send a `sessionId` too. Codex is known by its own key, or by a call that its hook announced."""
        session_id, call_id = call.meta.get("sessionId"), call.meta.get("callId") or ""
        if session_id and OWN_META_KEY in call.meta:
            return Origin(session_id, call_id, subagent=call.meta.get("threadId", session_id) != session_id)
        return Origin(tool_use_id=call_id) if session_id and _CALL_ID.fullmatch(str(call_id)) else None


CLIENT = Codex()
