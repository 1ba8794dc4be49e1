"""An agent's tasks, as it is reminded of them on joining and after a compaction or a resume."""

from collections.abc import Iterator

from rooms.mail import lines
from rooms.models import Agent, Task
from rooms.work import reminders
from rooms.work.tasks import finding

# The reminder has room for a few lines. `tasks` lists the rest.
MOST_NAMED = 3
STANDINGS: dict[str, str] = {
    Task.Status.OPEN: "is assigned to you, and yours to take",
    Task.Status.TAKEN: "is your task",
    Task.Status.REVIEW: "is your task, and waits for its review",
}


@reminders.reminds
def _tasks(agent: Agent) -> Iterator[str]:
    if not agent.room.last_task:
        return
    own = sorted(finding.owned_by([agent]), key=lambda task: task.status != Task.Status.TAKEN)
    for task in own[:MOST_NAMED]:
        titled = f'{task.events.earliest("pk").name} titled it "{task.title}"'
        yield f'{task} {STANDINGS[task.status]}: tasks(task="{task}") has its brief and notes. {titled}.'
    if rest := own[MOST_NAMED:]:
        yield f"Also yours: {lines.listed(map(str, rest))}."
    unfinished = agent.room.tasks.unfinished().order_by("number")
    if led := lines.listed(map(str, unfinished.filter(lead=agent))):
        yield f"You lead {led}. `tasks` shows how far they are."
    if to_review := lines.listed(map(str, unfinished.filter(reviewer=agent))):
        yield f"Waiting for your review: {to_review}."
