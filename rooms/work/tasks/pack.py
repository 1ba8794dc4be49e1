"""All that is known of one task, for someone who has seen none of it."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import pairwise

from rooms import clock
from rooms.home import limits
from rooms.mail import lines
from rooms.models import Agent, Ask, Message, Task, TaskEvent
from rooms.work import decisions, fields
from rooms.work.tasks import actors, wording

Action = TaskEvent.Action
# What the human said to its owners may take this much of a result, so that the notes have room too.
DECIDED_BYTES = 6_000
# Of one question, answer or message.
SAID_LENGTH = 600


def of(task: Task, work: Sequence[str] = ()) -> str:
    """`work` has the lines on what has been changed so far. What does not fit is the oldest of its history."""
    events = list(task.events.select_related("agent").order_by("pk"))
    head = [wording.row(task), f"Lead: {actors.lead_of(task)}."]
    if task.paths:
        head.append(f"Paths: {lines.listed((path[-200:] for path in task.paths), 20)}.")
    if task.brief:
        head.append(lines.indent(f"Brief, by {events[0].name}{' (human)' * events[0].from_human}:\n{task.brief}"))
    head += work
    pinned = [f"- For the whole room: {decision.text}" for decision in decisions.of(task.room)]
    said = lines.fitting((row for _, row in sorted(_decided(events), reverse=True)), DECIDED_BYTES)
    if pinned or said:
        head += ["What the human decided:", *pinned, *reversed(said)]
    room_left = limits.rows_bytes() - len("\n".join(head).encode())
    shown = lines.fitting(map(wording.event_row, reversed(events)), room_left)
    left_out = len(events) - len(shown)
    heading = f"History, without {left_out} older entries that `meat-proxy tasks {task} --json` has:"
    return "\n".join([*head, heading if left_out else "History:", *reversed(shown)])


def _decided(events: list[TaskEvent]) -> Iterator[tuple[datetime, str]]:
    """The human's answers and messages to each owner, while it had the task. The next owner has seen none."""
    for owner, since, until in _tenures(events)[-limits.PAGE :]:
        answered = list(owner.asks.filter(raised_at__range=(since, until), ending=Ask.Ending.ANSWERED))
        for ask in answered:
            question, answer = (fields.shortened(text, SAID_LENGTH) for text in (ask.text, ask.answer))
            yield ask.raised_at, f'- {owner.name} asked "{question}"\n  {ask.answered_by} (human): {answer}'
        said = Message.objects.filter(
            deliveries__agent=owner, from_human=True, task=None, created_at__range=(since, until)
        )
        for message in said.exclude(reply_to__in=[ask.message_id for ask in answered if ask.message_id]):
            to = message.recipient_name or "everyone"
            text = fields.shortened(message.text, SAID_LENGTH)
            yield message.created_at, f"- {message.sender_name} (human) to {to}: {text}"


def _tenures(events: list[TaskEvent]) -> list[tuple[Agent, datetime, datetime]]:
    ends = (Action.ASSIGN, Action.DROP, Action.LEAVE, Action.ACCEPT, Action.CANCEL)
    turns = [event for event in events if event.action in (Action.TAKE, *ends)]
    return [
        (began.agent, began.at, ended.at if ended else clock.now())
        for began, ended in pairwise([*turns, None])
        if began and began.action == Action.TAKE and began.agent
    ]
