"""A task that waits for the human: to review it, to find it another owner, or to let it go ahead."""

from collections.abc import Iterator

from rooms.models import Task
from rooms.models.tasks import MOST_RETURNS
from rooms.needs.registry import Command, Need, finds_needs
from rooms.work.tasks import finding


@finds_needs
def tasks_for_the_human() -> Iterator[Need]:
    for task in finding.waiting_for_human():
        yield _review(task) if task.waits_for_human else _unled(task)


def _review(task: Task) -> Need:
    return Need(
        "review",
        _identity(task),
        f"{task} waits for your review: {task.title}",
        task.changed_at,
        task.room,
        task.owner,
        details={"task": task},
        alert="has work for you to review",
        body=_why(task),
        commands=[
            _command("accept it", task, "task", "accept", str(task)),
            _command("return it", task, "task", "return", str(task), "--note", "TEXT"),
            _command("see its changes", task, "changes", str(task)),
        ],
    )


def _unled(task: Task) -> Need:
    fault = "has lost its owner" if task.is_abandoned else f"waits for {finding.waits_for(task)}"
    return Need(
        "task",
        _identity(task),
        f"{task} {fault}: {task.title}",
        task.changed_at,
        task.room,
        details={"task": task},
        alert="has a task that needs assigning",
        commands=[_command("assign it", task, "task", "assign", str(task), "--to", "NAME")],
        may_hide=True,
    )


def _identity(task: Task) -> str:
    return f"{task.pk}-{task.version}"


def _command(label: str, task: Task, *words: str) -> Command:
    return Command(label, ["meat-proxy", *words, "--room", task.room.label])


def _why(task: Task) -> str:
    if task.is_returned_too_often:
        return f"It has been returned {MOST_RETURNS} times, and its reviewer still finds it wrong."
    return f"Its reviewer, {task.reviewer.name}, has left." if task.reviewer else ""
