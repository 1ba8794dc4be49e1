"""Codex's transcript, which it calls a rollout. A row that is not recognised is passed over."""

import json
from collections.abc import Iterator
from pathlib import Path

from bridge.clients.codex.transcripts import pieces
from bridge.transcripts import jsonl, prompts
from bridge.transcripts.turns import Entry, step, text_of

# The other rows repeat these, mixed with injected context.
NEEDLES: tuple[bytes, ...] = (b'"event_msg"',)


def entries(row: jsonl.Row) -> list[Entry]:
    match row.get("type") == "event_msg" and row.get("payload"):
        case {"type": "task_started"}:
            return [Entry("start")]
        case {"type": "task_complete", "error": {"message": str(error)}}:
            return [Entry("failed", error)]
        case {"type": "task_complete", "last_agent_message": str(answer)}:
            return [Entry("answer", answer), Entry("completed")]
        case {"type": "task_complete"}:
            return [Entry("completed")]
        case {"type": "turn_aborted"}:
            return [Entry("interrupted")]
        case {"type": "item_completed", "item": item}:
            return _from_item(item)
        case {"type": "user_message", "message": str(prompt)}:  # Chats begun by an older Codex.
            return _typed(prompt)
        case {"type": "agent_message", "message": str(answer)}:
            return [Entry("answer", answer)]
    return []


def _typed(content: object) -> list[Entry]:
    return [Entry("prompt", words)] if (words := prompts.words_in(content)) else []


def _from_item(item: object) -> list[Entry]:
    match item:
        case {"type": "UserMessage", "content": content}:
            return _typed(content)
        case {"type": "FunctionCallOutput", "output": output}:
            return [Entry("prompt", prompts.not_typed(text_of(output)))]
        case {"type": "AgentMessage", "content": content}:
            return [Entry("answer", text_of(content))]
        case {"type": "CommandExecution", "command": [*_, command], **rest}:
            return [step(f"$ {command}\nexit {rest.get('exit_code')}\n{rest.get('aggregated_output') or ''}")]
        case {"type": "FileChange", "changes": dict(changes), "status": status}:
            return [step(f"edit {', '.join(changes)}: {status}")]
        case {"type": "McpToolCall", "tool": tool, "arguments": arguments, "status": status}:
            return [step(f"{tool} {json.dumps(arguments, ensure_ascii=False)}: {status}")]
    return []


def newest_first(file: Path, unread: jsonl.Unread | None = None) -> Iterator[Entry]:
    for row in pieces.newest_first(file, NEEDLES, unread):
        yield from reversed(entries(row))


def settings(file: Path) -> jsonl.Row:
    """The chat's settings as last recorded: its folder, its sandbox and who approves."""
    for row in jsonl.newest_first(file, (b'"turn_context"', b'"thread_settings_applied"')):
        match row:
            case {"type": "turn_context", "payload": dict(found)}:
                return found
            case {"type": "event_msg", "payload": {"thread_settings": dict(found)}}:
                return found
    return {}
