"""Claude Code's transcript. The format is internal, so a row that is not recognised is passed over."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from bridge.transcripts import jsonl, prompts
from bridge.transcripts.turns import Entry, step, text_of

# Every row of the conversation has one. Most bookkeeping, which copies whole prompts, does not.
NEEDLES: tuple[bytes, ...] = (b'"uuid"',)
INTERRUPTED = "[Request interrupted by user"
LOCAL_COMMAND = ("<command-name>", "<local-command-", "<bash-input>", "<bash-stdout>")
SKILL_CALL = re.compile(r"<command-message>.*?<command-name>(.*?)</command-name>(?:\s*<command-args>(.*)<)?", re.DOTALL)
FINAL_STOP_REASONS = ("end_turn", "stop_sequence", "refusal")
# A longer run of entries is taken for a broken link rather than for turns that were rewound.
REWOUND_ENTRIES = 2000


def entries(row: jsonl.Row) -> list[Entry]:
    match row:
        case {"isSidechain": True} | {"isCompactSummary": True}:
            return []
        case {"type": "user", "origin": {"kind": "peer", "body": str(body)}}:
            return [Entry("start"), Entry("prompt", prompts.not_typed(body))]
        case {"type": "user", "message": {"content": content}} if not row.get("isMeta"):
            return _from_user(content)
        case {"attachment": {"type": "queued_command", "origin": {"kind": "peer", "body": str(body)}}}:
            return [Entry("prompt", prompts.not_typed(body))]
        case {"attachment": {"type": "queued_command", "prompt": prompt}}:
            return [Entry("prompt", words)] if (words := prompts.words_in(prompt)) else []
        case {"type": "assistant", "isApiErrorMessage": True, "message": {"content": content}}:
            return [Entry("failed", text_of(content))]
        case {"type": "assistant", "message": {"content": list(blocks)} as message}:
            if (text := text_of(blocks)) and message.get("stop_reason") in FINAL_STOP_REASONS:
                return [Entry("answer", text, str(message.get("id"))), Entry("completed")]
            return [*([Entry("answer", text)] if text else []), *_steps(blocks)]
        case {"type": "system", "subtype": "turn_duration"}:
            return [Entry("completed")]
    return []


def _from_user(content: object) -> list[Entry]:
    if isinstance(content, list) and (results := _steps(content)):
        return results
    whole, text = text_of(content), prompts.words_in(content)
    if whole.startswith(INTERRUPTED):
        return [Entry("interrupted")]
    if not whole or text.startswith(LOCAL_COMMAND) or (not text and whole.startswith(LOCAL_COMMAND)):
        return []
    if not text:  # A notification began the turn, or a selection that came with no words.
        return [Entry("start")]
    if skill := SKILL_CALL.match(text):
        text = " ".join(filter(None, skill.groups()))
    return [Entry("start"), Entry("prompt", text)]


def _steps(blocks: list[object]) -> list[Entry]:
    found = []
    for block in blocks:
        match block:
            case {"type": "tool_use", "input": {"command": str(command)}}:
                found.append(step(f"$ {command}"))
            case {"type": "tool_use", "name": str(name), "input": arguments}:
                found.append(step(f"{name} {json.dumps(arguments, ensure_ascii=False)}"))
            case {"type": "tool_result", "content": content, **rest}:
                found.append(step(f"{'error' if rest.get('is_error') else 'result'}: {text_of(content)}"))
    return found


def newest_first(file: Path, unread: jsonl.Unread | None = None) -> Iterator[Entry]:
    """Rewinding leaves the abandoned turns in the file, between a prompt and its parent. They are left out."""
    parent = None
    passed: list[Entry] = []
    for row in jsonl.newest_first(file, NEEDLES, unread=unread):
        found = entries(row)
        if parent and row.get("uuid") != parent:
            passed += reversed(found)
            if len(passed) > REWOUND_ENTRIES:
                yield from passed
                parent, passed = None, []
            continue
        passed = []
        yield from reversed(found)
        parent = row.get("parentUuid") if Entry("start") in found else None
    yield from passed


def permission_mode(file: Path) -> str:
    """The mode last recorded, or nothing."""
    for row in jsonl.newest_first(file, (b'"permissionMode"',)):
        if isinstance(mode := row.get("permissionMode"), str) and not row.get("isSidechain"):
            return mode
    return ""
