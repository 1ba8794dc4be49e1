"""A room's transcript as a file: Markdown for people, JSON Lines for programs."""

import json
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from django.db.models import QuerySet

from rooms.mail import lines
from rooms.models import Decision, Message, Room

# At the largest size of a message, 16 MB in memory at a time.
BATCH = 500
# What a Markdown viewer could take for HTML, fetch, or drop from a path or a command. Bold words are safe.
_MISREAD = re.compile(r"[<&\\_\[|~]|```|(?<!\*)\*(?!\*)|[/.]\*\*\S|\*\*[/.]\S|/\*|\w\*\*\w")
_NAME_ESCAPES = str.maketrans({"<": "&lt;", "&": "&amp;"} | {mark: f"\\{mark}" for mark in "\\`*_[]~#"})


def batches(messages: QuerySet[Message]) -> Iterator[list[Message]]:
    """Oldest first. Each is a short query, so no read stays open while the file is written."""
    messages, last = messages.order_by("pk").prefetch_related("room", "deliveries__agent"), 0
    while batch := list(messages.filter(pk__gt=last)[:BATCH]):
        yield batch
        last = batch[-1].pk


def as_json_line(message: Message) -> str:
    deliveries = {delivery.agent.name: delivery.status for delivery in message.deliveries.all()}
    return json.dumps({**lines.data(message), "room": message.room.label, "deliveries": deliveries}) + "\n"


def as_markdown(message: Message) -> str:
    """The text is quoted, so that none of it can pass for another message."""
    route = f"**{_name(message.sender_name)}**" + " (human)" * message.from_human
    route += f" (on {_name(message.machine)})" if message.machine else ""
    route += f" → {_name(message.recipient_name)}" if message.recipient_name else ""
    kind = "" if message.kind == Message.Kind.MSG else message.kind
    answers = f"re #{message.reply_to_id}" if message.reply_to_id else ""
    facts = filter(None, (route, kind, answers, f"#{message.pk}", f"{message.created_at:%Y-%m-%d %H:%M} UTC"))
    return "\n".join(["", " · ".join(facts), "", *(f"> {line}" for line in _lines(message.text)), ""])


def _decision_as_json_line(decision: Decision) -> str:
    """In the shape of a message, with no id, so that a program can read every line the same way."""
    said = {"sender_name": decision.pinned_by, "text": decision.text, "created_at": decision.pinned_at}
    data = lines.data(Message(kind="decision", from_human=True, **said))
    return json.dumps({**data, "room": decision.room.label, "deliveries": {}}) + "\n"


def _decision_as_markdown(decision: Decision) -> str:
    facts = f"**{_name(decision.pinned_by)}** (human) · standing decision · {decision.pinned_at:%Y-%m-%d %H:%M} UTC"
    return "\n".join(["", facts, "", *(f"> {line}" for line in _lines(decision.text)), ""])


def _lines(text: str) -> list[str]:
    """Fenced, unless it is plain prose. Escapes would show to whoever reads the file as it is."""
    written = re.split(r"\r\n?|\n", text)
    if not _MISREAD.search(text):
        return written
    fence = max(["``", *re.findall("`+", text)], key=len) + "`"
    return [fence, *written, fence]


def _name(name: str) -> str:
    return name.translate(_NAME_ESCAPES)


class Format(NamedTuple):
    media_type: str
    heading: str
    entry: Callable[[Message], str]
    decision: Callable[[Decision], str]


FORMATS = {
    "md": Format("text/markdown", "# {label}\n", as_markdown, _decision_as_markdown),
    "jsonl": Format("application/jsonl", "", as_json_line, _decision_as_json_line),
}


def chunks(room: Room, form: Format) -> Iterator[str]:
    yield form.heading.format(label=_name(room.label))
    yield "".join(map(form.decision, room.decisions.order_by("pk")))
    for batch in batches(room.messages.all()):
        yield "".join(map(form.entry, batch))
