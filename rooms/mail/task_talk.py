"""Which task a message is about. What its owner and its lead say to each other counts toward that task's own cap."""

from django.db.models import Q

from rooms.mail import lines
from rooms.mail.recipients import Audience
from rooms.members import names
from rooms.models import Agent, Message, Task


def counterpart(task: Task, sender: Agent) -> str:
    """Whom a message about the task goes to, if it names nobody."""
    if task.owner != sender:
        return task.owner.name if task.owner else ""
    other = task.reviewer or task.lead
    return other.name if other and other != sender else names.HUMAN


def is_within(task: Task, sender: Agent, audience: Audience) -> bool:
    """Whether it passes between the owner and whoever leads or reviews the task."""
    if task.finished_at or not task.owner or audience.room != task.room:
        return False
    if audience.name == names.HUMAN:
        return task.owner == sender
    pair = {sender, *audience.agents}
    return any(other != task.owner and pair == {task.owner, other} for other in (task.lead, task.reviewer) if other)


def implied(sender: Agent, audience: Audience, answered: Message | None, *, says_done: bool) -> Task | None:
    """Of several that the two share, it is the one replied to, or else the one under way that moved last."""
    if not sender.room.last_task or len(audience.agents) != 1:
        return None
    [other] = audience.agents
    shared = Task.objects.unfinished().with_agents().filter(Q(owner=sender) | Q(owner=other))
    found = [task for task in shared if is_within(task, sender, audience)]
    if says_done and not audience.name:  # A lead's DONE to everyone closes the room's exchange.
        found = [task for task in found if task.owner == sender]

    def likelihood(task: Task) -> tuple[object, ...]:
        return bool(answered and answered.task_id == task.pk), task.status != Task.Status.OPEN, task.changed_at

    return max(found, key=likelihood, default=None)


def left_unfinished(lead: Agent) -> list[str]:
    """For one who has said DONE, which ends no task."""
    led = lead.room.tasks.unfinished().filter(lead=lead).order_by("number") if lead.room.last_task else []
    return [f"Still unfinished: {tasks}. Accept or cancel each."] if (tasks := lines.listed(map(str, led))) else []
