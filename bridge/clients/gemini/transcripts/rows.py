"""Gemini CLI's transcript. The format is internal, so a row that is not recognised is passed over."""

import json
import re
from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import Path

from bridge.transcripts import jsonl, prompts
from bridge.transcripts.turns import Entry, step, text_of

NEEDLES: tuple[bytes, ...] = (b'"type"', b'"$rewindTo"')
CANCELLED = "Request cancelled"
_CONTEXT = re.compile(r"<(session_context|hook_context|state_snapshot)>.*?(?:</\1>\s*|\Z)", re.DOTALL)
# What the person typed during a turn, or what a background command printed.
_STEERING = re.compile(r"User steering update:\n<user_input>\n(.*)\n</user_input>\n.*", re.DOTALL)


def entries(row: jsonl.Row) -> list[Entry]:
    text = text_of(row.get("displayContent") or row.get("content"))
    match row:
        case {"type": "user"}:
            return _from_user(text)
        case {"type": "gemini", "toolCalls": [_, *_] as calls}:
            return [*([Entry("answer", text)] if text else []), *_steps(calls)]
        case {"type": "gemini"} if text:
            return [Entry("answer", text), Entry("completed")]
        case {"type": "info"} if text.startswith(CANCELLED):
            return [Entry("interrupted")]
        case {"type": "error"}:
            return [Entry("failed", text)]
    return []


def newest_first(file: Path, unread: jsonl.Unread | None = None) -> Iterator[Entry]:
    """A row is written again as it grows, and rewinding leaves the abandoned rows in the file. Both are left out.

    Gemini also rewinds a turn that failed or was cancelled, which a reader does want to see.
    """
    seen: set[str] = set()
    rewound_to = ""
    rows = jsonl.newest_first(file, NEEDLES, unread=unread)
    later: jsonl.Row = {}
    for row, earlier in pairwise(chain(rows, [{}])):
        row_id = str(row.get("id"))
        if rewound_to:
            rewound_to = "" if row_id == rewound_to else rewound_to
        elif "$rewindTo" in row:
            is_geminis_own = later.get("type") == "error" or Entry("interrupted") in entries(earlier)
            rewound_to = "" if is_geminis_own else str(row["$rewindTo"])
        elif row_id not in seen:
            yield from reversed(entries(row))
        seen.add(row_id)
        later = row


def _from_user(text: str) -> list[Entry]:
    """Tool results and context are rows of the user's too."""
    words = _CONTEXT.sub("", text).strip()
    if steering := _STEERING.fullmatch(words):
        words = prompts.not_typed(steering[1]) if steering[1].startswith("<output>") else steering[1]
    return [Entry("start"), Entry("prompt", words)] if words else []


def _steps(calls: list[object]) -> Iterator[Entry]:
    for call in calls:
        match call:
            case {"args": {"command": str(command)}}:
                yield step(f"$ {command}")
            case {"name": str(name), "args": arguments}:
                yield step(f"{name} {json.dumps(arguments, ensure_ascii=False)}")
        match call:
            case {"result": [{"functionResponse": {"response": {"error": str(error)}}}, *_]}:
                yield step(f"error: {error}")
            case {"result": [{"functionResponse": {"response": {"output": str(output)}}}, *_]}:
                yield step(f"result: {output}")
