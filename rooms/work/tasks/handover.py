"""A task outlives its owner's chat, and an owner that has lost one hears of it."""

from collections.abc import Callable

from rooms.core.database import store
from rooms.members import chats
from rooms.models import Agent, Room, Task, TaskEvent
from rooms.work.tasks import actors, finding, steps, telling

Status = Task.Status


def reopen_when_owner_leaves(agent: Agent, **_: object) -> None:
    """What it has submitted stays in review: that work is there to be judged."""
    why = agent.chat.get_ending_display().lower() if agent.chat and agent.chat.ending else ""
    for task in finding.owned_by([agent]):
        steps.record(task, actors.of_agent(agent), TaskEvent.Action.LEAVE, detail=why and f"({why})")
        if task.status == Status.REVIEW:
            store(task, owner_left=True, claimed=[])
            continue
        steps.move(task, Status.OPEN, None)
        gone = f"{task} is open again: its owner, {agent.name}, has left{why and f' ({why})'}."
        advice = "Assign it to another agent, who will get its notes and the work so far."
        telling.notify(task, f"{gone} {advice}", task.lead if task.lead != agent else None)


def reopen_those_of_the_dead() -> None:
    """Call it before the write lock."""
    chats.end_the_dead(agents__in=Task.objects.unfinished().values("owner"))


def tell_to_stop(task: Task, former: Agent | None, why: str) -> None:
    if former and former.is_member:
        telling.notify(
            task, f"{task} is no longer yours: {why}. Stop work on it, and leave its files as they are.", former
        )


def follow_the_repository(room: Room, machine: str, moved: Callable[[str], str], **_: object) -> None:
    for task in room.tasks.unfinished().filter(owner__machine=machine):
        store(task, claimed=list(map(moved, task.claimed)))
