"""Messages as an agent reads them. Later lines are indented, so that no text can pass for another message."""

import re
from collections.abc import Iterable

from rooms import clock
from rooms.models import Message

SERVERS_MACHINE = "the server's machine"
# A message that names its task this early needs no mark for it.
OPENING = 20
_ID = re.compile(r"^#(\d{1,18}) ", re.MULTILINE)


def indent(text: str) -> str:
    return "  ".join(text.splitlines(keepends=True))


def of(message: Message, *marks: str, read_on: str, with_time: bool = False) -> str:
    """Such as `#12 claude -> codex [question, old]: text`. Mail from another machine than the reader's names it."""
    sender = f"{message.sender_name} (human)" if message.from_human else message.sender_name
    route = f"{sender} -> {message.recipient_name}" if message.recipient_name else sender
    kind = "" if message.kind == Message.Kind.MSG else message.kind
    answers = f"re #{message.reply_to_id}" if message.reply_to_id else ""
    is_foreign = message.sender_id and (message.machine or "") != read_on
    origin = f"from {message.machine or SERVERS_MACHINE}" if is_foreign else ""
    task = str(message.task) if message.task_id and message.kind != Message.Kind.NOTICE else ""
    notes = ", ".join(filter(None, (origin, kind, task if task not in message.text[:OPENING] else "", answers, *marks)))
    sent = f"{clock.time_of_day(message.created_at)} " if with_time else ""
    return f"#{message.pk} {sent}{route}{notes and f' [{notes}]'}: {indent(message.text)}"


def data(message: Message) -> dict[str, object]:
    """The same message for programs: `--json` and exports."""
    return {
        "id": message.pk,
        "sender": message.sender_name,
        "human": message.from_human,
        "machine": message.machine,
        "to": message.recipient_name or None,
        "kind": str(message.kind),
        "text": message.text,
        "done": message.is_done,
        "reply_to": message.reply_to_id,
        "at": message.created_at.isoformat(),
    }


def ids_in(result: str) -> list[int]:
    return [int(digits) for digits in _ID.findall(result)]


def fitting(rows: Iterable[str], budget: int) -> list[str]:
    """The leading rows that fit in so many bytes, one to a line."""
    kept = []
    for row in rows:
        budget -= len(row.encode()) + 1
        if budget < 0:
            break
        kept.append(row)
    return kept


def listed(items: Iterable[str], most: int = 8) -> str:
    """A comma-separated list that stays short."""
    everything = list(items)
    rest = len(everything) - most
    return ", ".join(everything[:most]) + (f" and {rest} more" if rest > 0 else "")
