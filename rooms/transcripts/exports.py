"""A room's transcript, decisions and tasks as a file: Markdown for people, JSON Lines for programs."""

import json
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from django.db.models import Prefetch, QuerySet

from rooms.mail import lines
from rooms.models import Decision, Message, Room, Task, TaskEvent
from rooms.work.tasks import wording

# At the largest size of a message, 16 MB in memory at a time.
BATCH = 500
# A task comes with all its notes.
TASK_BATCH = 100
Row = TypeVar("Row", Message, Task)
# What a Markdown viewer could take for HTML, fetch, or drop from a path or a command. Bold words are safe.
_MISREAD = re.compile(r"[<&\\_\[|~]|```|(?<!\*)\*(?!\*)|[/.]\*\*\S|\*\*[/.]\S|/\*|\w\*\*\w")
_NAME_ESCAPES = str.maketrans({"<": "&lt;", "&": "&amp;"} | {mark: f"\\{mark}" for mark in "\\`*_[]~#"})


def batches(messages: QuerySet[Message]) -> Iterator[list[Message]]:
    return _in_batches(messages.prefetch_related("room", "deliveries__agent"), BATCH)


def task_batches(tasks: QuerySet[Task]) -> Iterator[list[Task]]:
    history = Prefetch("events", TaskEvent.objects.order_by("pk"))
    return _in_batches(tasks.prefetch_related("room", "lead", "owner", "after", history), TASK_BATCH)


def _in_batches(rows: QuerySet[Row], size: int) -> Iterator[list[Row]]:
    """Oldest first. Each is a short query, so no read stays open while the file is written."""
    last = 0
    while batch := list(rows.order_by("pk").filter(pk__gt=last)[:size]):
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


def task_as_json_line(task: Task) -> str:
    """In the shape of a message too, with the whole task under `task`."""
    data = wording.data(task) | {"brief": task.brief, "events": list(map(wording.event_data, task.events.all()))}
    said = {"sender_name": data["lead"] or "", "recipient_name": data["owner"], "created_at": task.created_at}
    line = lines.data(Message(kind="task", from_human=task.led_by_human, text=f"{task}: {task.title}", **said))
    return json.dumps({**line, "room": task.room.label, "deliveries": {}, "task": data}) + "\n"


def _task_as_markdown(task: Task) -> str:
    data = wording.data(task)
    named = {key: data[key] for key in ("owner", "lead", "branch")} | {"after": ", ".join(data["after"])}
    facts = [str(task.status), *(f"{key} {_name(value)}" for key, value in named.items() if value)]
    parts = [f"## {task}: {_name(task.title)}", " · ".join(facts), _quoted(task.brief)]
    for event in task.events.all():
        who = f"**{_name(event.name)}**" + " (human)" * event.from_human
        what = f"{who} {event.get_action_display()} {_name(event.detail)}".rstrip()
        parts += [f"{what} · {event.at:%Y-%m-%d %H:%M} UTC", _quoted(event.note)]
    return "".join(f"\n{part}\n" for part in parts if part)


def _quoted(text: str) -> str:
    return text and "\n".join(f"> {line}" for line in _lines(text))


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
    task: Callable[[Task], str]


FORMATS = {
    "md": Format("text/markdown", "# {label}\n", as_markdown, _decision_as_markdown, _task_as_markdown),
    "jsonl": Format("application/jsonl", "", as_json_line, _decision_as_json_line, task_as_json_line),
}


def chunks(room: Room, form: Format) -> Iterator[str]:
    yield form.heading.format(label=_name(room.label))
    yield "".join(map(form.decision, room.decisions.order_by("pk")))
    for batch in batches(room.messages.all()):
        yield "".join(map(form.entry, batch))
    for tasks in task_batches(room.tasks.all()):
        yield "".join(map(form.task, tasks))
