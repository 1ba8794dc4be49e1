"""Where a task stands: whose move it is, and what keeps them from making it."""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from meatproxy_site.board.view import View
from rooms import clock
from rooms.mail import turns
from rooms.members import troubles
from rooms.models import Agent, Ask, Exchange, Task
from rooms.work.tasks import finding

Status = Task.Status


class Group(Enum):
    """In the order of the page."""

    YOURS = "Needs you"
    STUCK = "Stuck"
    REVIEW = "In review"
    WORKING = "In progress"
    WAITING = "Not started"
    FINISHED = "Finished"


class Row(NamedTuple):
    task: Task
    group: Group
    why: str
    # The exchange whose cap has stopped it.
    capped: Exchange | None = None

    @property
    def tone(self) -> str:
        return str(self.task.status) if self.task.finished_at else self.group.name.lower()

    @property
    def is_held_up(self) -> bool:
        return self.group in (Group.YOURS, Group.STUCK)


def of(tasks: Sequence[Task], view: View) -> list[Row]:
    """The tasks come with their agents and their `after`. Any number of them takes the same few queries."""
    unfinished = [task for task in tasks if not task.finished_at]
    exchanges = Exchange.objects.filter(room__in={task.room_id for task in unfinished}, closed_at=None)
    capped = {each.task_id: each for each in exchanges if each.is_open and turns.waits_for_human(each)}
    asks = Ask.objects.open().filter(to="human", agent__in={task.owner_id for task in unfinished if task.owner_id})
    asking = set(asks.values_list("agent", flat=True))
    return [Row(task, *_standing(task, view, capped.get(task.pk), asking), capped.get(task.pk)) for task in tasks]


def _standing(task: Task, view: View, capped: Exchange | None, asking: set[int]) -> tuple[Group, str]:
    if task.finished_at:
        return Group.FINISHED, "Accepted" if task.status == Status.DONE else "Cancelled"
    if task.waits_for_human:
        return Group.YOURS, "Waits for your review" + ", after too many returns" * task.is_returned_too_often
    if capped:
        return Group.YOURS, f"Turn cap reached ({turns.used(capped)})"
    if task.status == Status.REVIEW and task.reviewer:
        return _in_the_hands_of(task.reviewer, view, Group.REVIEW, f"With {task.reviewer.name} for review")
    if finding.cancelled_blockers(task):
        return Group.STUCK if task.is_led_by_an_agent else Group.YOURS, f"Waits for {finding.waits_for(task)}"
    if waits_for := finding.waits_for(task):
        return Group.WAITING, f"Waits for {waits_for}"
    if not task.owner:
        if task.owner_left:
            return Group.YOURS if task.is_abandoned else Group.STUCK, "Its owner has left it, and it needs another"
        return Group.WAITING, "Not assigned"
    if task.status == Status.OPEN:
        return _in_the_hands_of(task.owner, view, Group.WAITING, f"For {task.owner.name} to take")
    if task.owner.pk in asking:
        return Group.YOURS, f"{task.owner.name} has a question for you"
    return _in_the_hands_of(task.owner, view, Group.WORKING, _doing(task.owner, view))


def _in_the_hands_of(agent: Agent, view: View, group: Group, usual: str) -> tuple[Group, str]:
    obstacle = _obstacle(agent, view)
    return (Group.STUCK, f"{agent.name} {obstacle}") if obstacle else (group, usual)


def _obstacle(agent: Agent, view: View) -> str:
    if chat := troubles.chat_of(agent):
        resets = f", which resets in {clock.brief(chat.trouble_until - clock.now())}" if chat.trouble_until else ""
        return troubles.WORDS[chat.trouble] + resets
    if not agent.is_member:
        return "has left" if agent.left_at else "has not joined yet"
    if view.is_paused(agent):
        return "is paused"
    heard = max(filter(None, (agent.seen_at, agent.chat.hooked_at if agent.chat else None)), default=clock.now())
    is_silent = heard < clock.now() - clock.SILENCE and not (agent.chat and agent.chat.running_tool)
    return f"has been silent for {clock.age(heard)}" if is_silent else ""


def _doing(agent: Agent, view: View) -> str:
    if agent.chat and (tool := agent.chat.running_tool):
        return f"Running {tool[0]} for {clock.age(tool[1])}"
    states = {"busy": "Working", "listening": "Waiting for mail", "idle": "Idle"}
    return states.get(view.presence_of(agent), "Taken")
