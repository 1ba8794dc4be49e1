"""A task that waits for the human's review."""

from collections.abc import Iterator

from rooms.models import Task
from rooms.models.tasks import MOST_RETURNS
from rooms.needs.registry import Command, Need, finds_needs
from rooms.work.tasks import finding


@finds_needs
def tasks_to_review() -> Iterator[Need]:
    for task in finding.waiting_for_human():
        in_room = ["--room", task.room.label]
        yield Need(
            "review",
            f"{task.pk}-{task.changed_at.timestamp():.6f}",
            f"{task} waits for your review: {task.title}",
            task.changed_at,
            task.room,
            task.owner,
            details={"task": task},
            alert="has work for you to review",
            body=_why(task),
            commands=[
                Command("see it", ["meat-proxy", "tasks", str(task), *in_room]),
                Command("accept it", ["meat-proxy", "task", "accept", str(task), *in_room]),
                Command("return it", ["meat-proxy", "task", "return", str(task), *in_room, "--note", "TEXT"]),
            ],
        )


def _why(task: Task) -> str:
    if task.is_returned_too_often:
        return f"It has been returned {MOST_RETURNS} times, and its reviewer still finds it wrong."
    return f"Its reviewer, {task.reviewer.name}, has left." if task.reviewer else ""
