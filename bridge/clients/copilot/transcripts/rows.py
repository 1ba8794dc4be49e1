"""The rows of Copilot CLI's `events.jsonl`. One that is not recognised is passed over."""

import json
from collections.abc import Iterator
from pathlib import Path

from bridge.clients.contract import Json, table_in, text_in
from bridge.transcripts import jsonl, prompts
from bridge.transcripts.turns import Entry, step

RESULT = "tool.execution_complete"
NEEDLES = tuple(
    f'"{kind}"'.encode() for kind in ("user.message", "assistant.message", RESULT, "abort", "session.error")
)


def entries(row: jsonl.Row) -> list[Entry]:
    data = table_in(row, "data")
    if row.get("agentId") or data.get("parentToolCallId"):  # A subagent's.
        return []
    match row.get("type"):
        case "user.message":
            return _from_user(data)
        case "assistant.message":
            return _from_model(data)
        case "tool.execution_complete" if data.get("success") is False:
            return [step(f"error: {text_in(table_in(data, 'error'), 'message')}")]
        case "tool.execution_complete":
            return [step(f"result: {text_in(table_in(data, 'result'), 'content')}")]
        case "abort":
            return [Entry("interrupted")]
        case "session.error":
            return [Entry("failed", text_in(data, "message"))]
    return []


def newest_first(file: Path, unread: jsonl.Unread | None = None) -> Iterator[Entry]:
    for row in jsonl.newest_first(file, NEEDLES, unread=unread):
        yield from reversed(entries(row))


def _from_user(data: Json) -> list[Entry]:
    """What a hold hands over has no `source`, like what the person types."""
    text, source = text_in(data, "content"), text_in(data, "source")
    if not text or source.startswith("skill-"):  # A skill's text, in the middle of a turn.
        return []
    is_typed = source in ("", "user") and not data.get("isAutopilotContinuation") and prompts.is_typed(text)
    return [Entry("start"), Entry("prompt", text if is_typed else prompts.not_typed(text))]


def _from_model(data: Json) -> list[Entry]:
    text, calls = text_in(data, "content"), data.get("toolRequests")
    said = [Entry("answer", text, text_in(data, "apiCallId"))] if text else []
    if isinstance(calls, list) and calls:
        return [*said, *(_call(call) for call in calls if isinstance(call, dict))]
    return [*said, Entry("completed")]


def _call(call: Json) -> Entry:
    if command := text_in(table_in(call, "arguments"), "command"):
        return step(f"$ {command}")
    return step(f"{text_in(call, 'name')} {json.dumps(call.get('arguments'), ensure_ascii=False)}")
