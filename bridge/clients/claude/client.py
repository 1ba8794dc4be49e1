"""What Claude Code's hooks and MCP calls say, and what they accept."""

import re
from dataclasses import replace

from bridge.clients.claude import SHELL, failures
from bridge.clients.contract import Event, HookShell, Json, Kind, McpCall, Origin, Snippet, Verdict, text_in
from bridge.clients.shared import tool_inputs
from bridge.clients.shared.hook_format import SharedFormatClient, block
from bridge.installing.entries.connection import TOOL_TIMEOUT_S

EVENTS = {
    "SessionStart": Kind.CHAT_STARTED,
    "UserPromptSubmit": Kind.PROMPT,
    "PreToolUse": Kind.BEFORE_TOOL,
    "PermissionRequest": Kind.APPROVAL_ASKED,
    "PostToolUse": Kind.AFTER_TOOL,
    "PostToolUseFailure": Kind.TOOL_FAILED,
    "Stop": Kind.STOP,
    "StopFailure": Kind.TURN_FAILED,
    "ConfigChange": Kind.SETTINGS_CHANGED,
    "SessionEnd": Kind.CHAT_ENDED,
}
# Set for a chat that runs in the background, with a terminal of its own that the person can attach to.
JOB_VARIABLE = "CLAUDE_JOB_DIR"
# What stands for the result of a call that outlasts two minutes. The real one comes later, as a prompt.
LEFT_RUNNING = re.compile(r"(?!#|Sent #).{0,200}(still running after|moved to the background)")
LATE_RESULT = re.compile(r"\s*<task-notification>.*?<result>(.*)", re.DOTALL)
PATH_FIELDS = {"Edit": "file_path", "Write": "file_path", "MultiEdit": "file_path", "NotebookEdit": "notebook_path"}


class Claude(SharedFormatClient):
    name, title = "claude", "Claude Code"
    tested_version = "2.1.358"
    resume_command = ("claude", "--resume")
    events = EVENTS
    tool_prefix = "mcp__meat-proxy__"
    bash_tools = ("Bash",)
    shell = SHELL
    hook_shell = HookShell(can_do_without=True)
    local_variables = ("CLAUDE_CODE_MESSAGING_SOCKET", JOB_VARIABLE)
    hook_variables = (shell.pid_variable, "CLAUDE_CODE_SESSION_ATTENDED", "CLAUDE_CODE_ENTRYPOINT", *local_variables)
    chat_variables = (
        *hook_variables,
        shell.session_variable,
        *("CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_MESSAGING_TOKEN", "CLAUDE_PROJECT_DIR"),
    )
    in_its_shell = '[ "$CLAUDECODE" = 1 ]'
    program_folders = ("~/.claude/local",)
    snippet = Snippet(
        ".mcp.json in the project",
        both={"timeout": TOOL_TIMEOUT_S * 1000},
        stdio={"type": "stdio"},
        http={"type": "http"},
        headers_command_key="headersHelper",
    )

    def parse(self, payload: Json, argument: str) -> Event:
        event = super().parse(payload, argument)
        event.may_go_on = text_in(payload, "reason") == "resume"  # As /branch ends the chat that it copies.
        event.tool.left_running = bool(LEFT_RUNNING.match(event.tool.result))
        event.late_result = late[1] if (late := LATE_RESULT.match(event.prompt)) else ""
        if event.kind is Kind.TURN_FAILED:  # Its last message is then the client's own account of the error.
            trouble = failures.trouble_of(text_in(payload, "error"), text_in(payload, "last_assistant_message"))
            return replace(event, trouble=trouble)
        return event

    def edited_by(self, tool: str, arguments: Json) -> list[str]:
        path = arguments.get(PATH_FIELDS.get(tool, ""))
        return [path] if isinstance(path, str) else []

    def command_of(self, tool: str, arguments: Json) -> str:
        if tool == "ExitWorktree" and arguments.get("action") == "remove":
            return 'git worktree remove "$(git rev-parse --show-toplevel)"'
        return "" if tool == "SlashCommand" else tool_inputs.command(tool, arguments)

    def render(self, event: Event, verdict: Verdict) -> str:
        # Not at a Stop, where a block would be shown to the person as a problem, and to the model twice.
        return block(verdict.denial) if event.kind is Kind.SETTINGS_CHANGED else super().render(event, verdict)

    def origin_of(self, call: McpCall) -> Origin | None:
        """No request names the chat, but its PreToolUse hook has just reported the same tool-use id."""
        tool_use_id = call.meta.get("claudecode/toolUseId")
        return Origin(tool_use_id=tool_use_id, connection=call.connection) if tool_use_id else None


CLIENT = Claude()
