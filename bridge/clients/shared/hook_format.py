"""The format of hooks that Claude Code and Codex share. A client that speaks another starts from `Client`."""

import json
from abc import abstractmethod

from bridge.clients.contract import Client, Event, Json, Kind, ToolUse, Verdict, table_in, text_in
from bridge.clients.shared import tool_inputs
from bridge.transcripts.turns import text_of


class SharedFormatClient(Client):
    # The clients put the first three before any model's text.
    essential_keys = ("session_id", "hook_event_name", "tool_name", "tool_use_id", "agent_id")
    # Comes before our name for a tool.
    tool_prefix: str

    def parse(self, payload: Json, argument: str) -> Event:
        name, source = text_in(payload, "hook_event_name"), text_in(payload, "source")
        kind = Kind.DIALOG if argument == "dialog" else self.events.get(name, Kind.OTHER)
        return Event(
            Kind.COMPACTED if kind is Kind.CHAT_STARTED and source == "compact" else kind,
            name,
            text_in(payload, "session_id"),
            cwd=text_in(payload, "cwd"),
            workspace=text_in(payload, "workspace_cwd"),
            handler=argument,
            is_subagent=bool(payload.get("agent_id")),
            subagent_id=text_in(payload, "agent_id")[:200],
            is_copy=source == "fork",
            permission_mode=text_in(payload, "permission_mode"),
            prompt=text_in(payload, "prompt"),
            tool=self._tool_use(payload),
            by_clearing="clear" in (source, text_in(payload, "reason")),
            leaves_work_running=_has_work_running(payload.get("background_tasks")),
            transcript_path=text_in(payload, "transcript_path"),
        )

    def render(self, event: Event, verdict: Verdict) -> str:
        specific = {"additionalContext": "\n".join(verdict.context)}
        if verdict.denial:
            specific = {"permissionDecision": "deny", "permissionDecisionReason": verdict.denial}
        return json.dumps({"hookSpecificOutput": {"hookEventName": event.name, **specific}})

    @abstractmethod
    def edited_by(self, tool: str, arguments: Json) -> list[str]:
        """The files that one of the client's own tools writes."""

    @abstractmethod
    def command_of(self, tool: str, arguments: Json) -> str:
        """The shell command that the tool runs, or one that does the same."""

    def _tool_use(self, payload: Json) -> ToolUse:
        name, arguments = text_in(payload, "tool_name"), table_in(payload, "tool_input")
        use = ToolUse(name, text_in(payload, "tool_use_id"), arguments)
        if name.startswith(self.tool_prefix):
            use.ours, response = name.removeprefix(self.tool_prefix), payload.get("tool_response")
            use.result = text_of(response.get("content") if isinstance(response, dict) else response)
        else:
            use.edited = tool_inputs.written_by_server(name, arguments) or self.edited_by(name, arguments)
            use.command, use.folder = self.command_of(name, arguments), tool_inputs.folder(arguments)
            use.is_opaque = name.startswith("mcp__")
        return use


def block(reason: str) -> str:
    return json.dumps({"decision": "block", "reason": reason})


def _has_work_running(tasks: object) -> bool:
    """A command or a subagent in the background, as a long test run must be. A `wait` that was moved there is none."""
    return isinstance(tasks, list) and any(
        isinstance(task, dict) and task.get("status") == "running" and task.get("type") in ("shell", "subagent")
        for task in tasks
    )
