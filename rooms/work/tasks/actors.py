"""Who acts on a task, and what each may do. The human may do all but the work itself."""

from typing import NamedTuple

from rooms.home.refused import Refused
from rooms.members import names
from rooms.models import Agent, Room, Task, TaskEvent


class Actor(NamedTuple):
    room: Room
    name: str
    # None for the human.
    agent: Agent | None = None

    @property
    def is_human(self) -> bool:
        return self.agent is None

    def owns(self, task: Task) -> bool:
        return self.agent is not None and task.owner == self.agent

    def directs(self, task: Task) -> bool:
        """Once its lead has left, anyone may stand in."""
        return self.is_human or task.lead == self.agent or not task.has_lead


def of_agent(agent: Agent) -> Actor:
    return Actor(agent.room, agent.name, agent)


def of_human(person: str, room: Room) -> Actor:
    """Only the board and the human's credential lead here."""
    return Actor(room, names.person_name(person.strip() or names.HUMAN))


def lead_of(task: Task) -> str:
    return task.lead.name if task.lead else "the human"


def owner(actor: Actor, task: Task) -> Agent:
    """The actor's agent, or a refusal if the task is not its own."""
    if not (actor.agent and actor.owns(task)):
        whose = f"is {task.owner.name}'s. Leave it to them" if task.owner else "has no owner. Take it first"
        raise Refused(f"{task} {whose}.")
    return actor.agent


def refuse_unless_reviewer(actor: Actor, task: Task) -> None:
    if actor.agent and is_own_work(actor.agent, task):
        raise Refused(f"{task} is your own work, so someone else reviews it once it is submitted.")
    if task.status != Task.Status.REVIEW:
        raise Refused(f"{task} is {task.status}, and not in review. Wait until its owner has submitted it.")
    refuse_if_the_humans(actor, task)


def refuse_if_the_humans(actor: Actor, task: Task) -> None:
    if actor.agent and task.reviewed_by_human and task.status == Task.Status.REVIEW:
        raise Refused(f"{task} waits for the human's review. Add a note if you have findings.")


def is_own_work(agent: Agent, task: Task) -> bool:
    """True for its owner, an earlier one, and a second name in the owner's chat.

    But a lead reviews what it began and handed to another chat, and what only its subagent has worked on.
    """
    owner = task.owner
    if not owner or owner == agent:
        return owner == agent
    shares_a_chat = agent.chat_id is not None and owner.chat_id == agent.chat_id
    has_worked = task.events.filter(agent=agent, action__in=(TaskEvent.Action.TAKE, TaskEvent.Action.SUBMIT)).exists()
    if task.lead == agent:
        return shares_a_chat and (has_worked or not owner.subagent_id)
    return shares_a_chat or has_worked
