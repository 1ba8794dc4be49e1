"""OpenCode's messages. The format is internal, so what is not recognised is passed over."""

import json
from collections.abc import Iterator

from bridge.clients.contract import Json, table_in, text_in
from bridge.clients.opencode import failures
from bridge.clients.opencode.client import CLIENT
from bridge.transcripts.turns import Entry, step

# After these OpenCode asks the model again.
GOES_ON = ("", "tool-calls", "unknown")


def entries(message: Json, parts: list[Json]) -> list[Entry]:
    match message:
        case {"role": "user"}:
            words = "\n".join(filter(None, map(_text, parts)))
            return [Entry("start"), Entry("prompt", words)] if words else []
        case {"role": "assistant"} if _is_an_answer(message):
            said = "\n\n".join(filter(None, map(_text, parts)))
            steps = [entry for part in parts if part.get("type") == "tool" for entry in _steps(part)]
            return [*([Entry("answer", said)] if said else []), *steps, *_outcome(message, has_steps=bool(steps))]
    return []


def _is_an_answer(message: Json) -> bool:
    """Not a compaction's summary, nor the person's own `!command`, which is over without a model having finished."""
    is_a_command = table_in(message, "time").get("completed") and not (message.get("finish") or message.get("error"))
    return not (message.get("summary") or is_a_command)


def _text(part: Json) -> str:
    """A synthetic part is context, which the person does not see."""
    return text_in(part, "text") if part.get("type") == "text" and not part.get("synthetic") else ""


def _steps(call: Json) -> Iterator[Entry]:
    name, state = text_in(call, "tool"), table_in(call, "state")
    given = CLIENT.clean(table_in(state, "input"))
    yield step(
        f"$ {text_in(given, 'command')}" if name == "bash" else f"{name} {json.dumps(given, ensure_ascii=False)}"
    )
    for label, key in (("error", "error"), ("result", "output")):
        if text := text_in(state, key):
            yield step(f"{label}: {text}")


def _outcome(message: Json, *, has_steps: bool) -> list[Entry]:
    error = table_in(message, "error")
    if error.get("name") == "MessageAbortedError":
        return [Entry("interrupted")]
    if failure := failures.of_error(error):
        return [Entry("failed", failure.detail)]
    return [] if has_steps or text_in(message, "finish") in GOES_ON else [Entry("completed")]
