"""Looking tasks up. It only reads."""

import re
from collections.abc import Iterable

from django.db.models import Exists, OuterRef, Q, QuerySet

from rooms.home.refused import Refused
from rooms.mail import lines
from rooms.models import Agent, Room, Task, TaskEvent

_ID = re.compile(r"#?(?:T(?:ask)?[ -]?#?)?(\d{1,9})", re.IGNORECASE)


def is_id(written: str) -> bool:
    return bool(_ID.fullmatch(written.strip()))


def number_in(written: int | str) -> int:
    if not (found := _ID.fullmatch(str(written).strip())):
        raise Refused(f"{str(written)[:40]!r} is not a task's id. Give one such as 3 or T3.")
    return int(found[1])


def ids_in(given: object) -> object:
    """A list of ids, also where a model gives one alone or several in one string."""
    if not isinstance(given, list | str | int):
        return given
    written = " ".join(map(str, given)) if isinstance(given, list) else str(given)
    return [found[0] for found in re.finditer(rf"(?:{_ID.pattern})(?![\w.])|[^\s,\[\]\"']+", written, re.IGNORECASE)]


def named(room: Room, written: int | str) -> Task:
    number = number_in(written)
    if task := room.tasks.with_agents().filter(number=number).first():
        return task
    known = lines.listed(map(str, room.tasks.unfinished().order_by("number")), 20)
    raise Refused(f"there is no T{number} in {room.label}. " + (f"Unfinished: {known}." if known else "Add it first."))


def unfinished(room: Room, written: int | str) -> Task:
    task = named(room, written)
    if task.finished_at:
        raise Refused(f"{task} is {task.status}, so nothing more is done to it. Add a new task for what is left.")
    return task


def in_room(room: Room, *, finished_too: bool = False) -> QuerySet[Task]:
    """Oldest first, each with what `blockers` needs."""
    tasks = room.tasks.with_agents().order_by("number")
    return (tasks if finished_too else tasks.unfinished()).prefetch_related("after")


def finished_in(room: Room, before: int | None, most: int) -> list[Task]:
    """Those with the highest numbers below `before`, the newest first."""
    finished = in_room(room, finished_too=True).exclude(finished_at=None).reverse()
    return list((finished if before is None else finished.filter(number__lt=before))[:most])


def blockers(task: Task) -> list[Task]:
    """What it still waits for. One that was cancelled holds it up until its lead decides."""
    waited_for = [] if task.finished_at else [each for each in task.after.all() if each.status != Task.Status.DONE]
    return sorted(waited_for, key=lambda each: each.number)


def cancelled_blockers(task: Task) -> list[Task]:
    return [each for each in blockers(task) if each.status == Task.Status.CANCELLED]


def waits_for(task: Task) -> str:
    """Such as `T1 (cancelled), T2`, or nothing."""
    return lines.listed(f"{each} (cancelled)" if each.finished_at else str(each) for each in blockers(task))


def owned_by(agents: Iterable[Agent]) -> list[Task]:
    return sorted(Task.objects.unfinished().with_agents().filter(owner__in=agents), key=lambda task: task.pk)


def waiting_for_human() -> list[Task]:
    """For a review, for a new owner, or to be told whether it goes ahead without a cancelled one."""
    cancelled = Task.objects.filter(before=OuterRef("pk"), status=Task.Status.CANCELLED)
    may_wait = Q(status=Task.Status.REVIEW) | Q(owner_left=True) | Q(Exists(cancelled))
    return [
        task
        for task in Task.objects.unfinished().with_agents().filter(may_wait)
        if task.waits_for_human or task.is_abandoned or (not task.is_led_by_an_agent and cancelled_blockers(task))
    ]


def paths_held_by(agent: Agent) -> set[str]:
    """What it has claimed for its tasks."""
    return {path for claimed in agent.tasks.unfinished().values_list("claimed", flat=True) for path in claimed}


def what_became_of(task: Task) -> str:
    """Such as `T3 is now done: claude accepted it.`"""
    moves = task.events.exclude(action__in=(TaskEvent.Action.NOTE, TaskEvent.Action.UNBLOCK))
    status = "in review" if task.status == Task.Status.REVIEW else task.status
    last = moves.order_by("pk").last()
    return f"{task} is now {status}" + (f": {last} {last.detail}".rstrip(". ") if last else "") + "."
