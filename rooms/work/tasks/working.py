"""What an owner does: take, note, submit and drop. Each rule returns what to tell its actor."""

from collections.abc import Sequence

from rooms.core.database import store, write
from rooms.home.refused import Refused
from rooms.members.workplaces import Workplace
from rooms.models import Agent, Task, TaskEvent
from rooms.work.tasks import actors, finding, handover, leading, steps, telling
from rooms.work.tasks.actors import Actor
from rooms.work.tasks.progress import Snapshot

Action, Status = TaskEvent.Action, Task.Status


def takeable(agent: Agent, written: int | str) -> Task:
    task = finding.unfinished(agent.room, written)
    if task.owner and task.owner != agent:
        how = "assigned to" if task.status == Status.OPEN else "taken by"
        raise Refused(f"{task} is {how} {task.owner.name}. Leave it to them; `tasks` lists the others.")
    if task.status == Status.REVIEW:
        raise Refused(f"{task} is in review. Wait until it is accepted or returned.")
    _refuse_if_blocked(task)
    return task


def take(agent: Agent, task: Task, place: Workplace, claimed: Sequence[str], note: str = "") -> None:
    """For `claims.tasks.take`, in the write that found it takeable and claimed its paths. Taking again renews those."""
    if task.status == Status.OPEN:
        store(steps.record(task, actors.of_agent(agent), Action.TAKE, note), workplace=place)
        steps.move(task, Status.TAKEN, agent)
        telling.notify(task, f"{agent.name} took {task}.", None)
    store(task, claimed=sorted({*task.claimed, *claimed}), workplace=place)


def note(actor: Actor, written: int | str, text: str) -> str:
    """Anyone may add one, and it wakes nobody but for the human's, which its owner must hear."""
    if not text.strip():
        raise Refused("the note is empty. Say what is done and what is next.")
    with write():
        task = finding.unfinished(actor.room, written)
        event = steps.record(task, actor, Action.NOTE, text)
        if actor.is_human and task.owner and task.owner.is_member:
            telling.say(event, f"On {task}:", task.owner)
    return f"Noted on {task}."


def submit(actor: Actor, written: int | str, place: Workplace, files: Snapshot | None, note: str, to: str) -> str:
    """To its lead, unless `to` names another reviewer or the human."""
    with write():
        task = finding.unfinished(actor.room, written)
        actors.owner(actor, task)
        _refuse_if_blocked(task)
        reviewer, by_human = _reviewer(actor, task, to)
        whom = reviewer.name if reviewer else "the human"
        was_submitted = task.status == Status.REVIEW
        event = steps.record(task, actor, Action.SUBMIT, note, f"to {whom}")
        review = {"reviewer": reviewer, "reviewed_by_human": by_human, "workplace": place, "submitted": files}
        steps.move(task, Status.REVIEW, task.owner, **review)
        steps.ask_to_act(event, telling.say(event, f"{task} is ready for review: {task.title}", reviewer))
        if was_submitted:
            leading.count_if_repeated(actor, event)
    if reviewer and not reviewer.is_member:
        whom += ", who is not here, so the human is asked too"
    return f"Submitted {task} to {whom}. Leave its files as they are, and wait for the answer."


def drop(actor: Actor, written: int | str, note: str = "") -> str:
    with write():
        task = finding.unfinished(actor.room, written)
        if not (task.owner and actor.directs(task)):
            actors.owner(actor, task)
        if task.is_returned_too_often or not actor.owns(task):
            actors.refuse_if_the_humans(actor, task)
        event, owner = steps.record(task, actor, Action.DROP, note), task.owner
        values = {"returns": leading.returns_after(actor, task), "owner_left": actor.owns(task)}
        if steps.move(task, Status.OPEN, None, **values) and owner != actor.agent:
            handover.tell_to_stop(task, owner, f"{actor.name} took it back")
        lead = task.lead if task.has_lead and task.lead != actor.agent else None
        telling.say(event, f"Dropped {task}. It is open again.", lead)
    return f"Dropped {task}. It is open again" + (f", and {lead.name} is told." if lead else ".")


def _refuse_if_blocked(task: Task) -> None:
    if waits_for := finding.waits_for(task):
        raise Refused(f"{task} waits for {waits_for}. Its owner is told when it is ready.")


def _reviewer(actor: Actor, task: Task, to: str) -> tuple[Agent | None, bool]:
    """The agent that is asked, and whether only the human will do. An owner cannot get round the human."""
    if task.led_by_human or task.reviewed_by_human or task.is_returned_too_often:
        return None, True
    if not to.strip():
        lead = task.lead
        return (lead if lead and lead.is_member and not actors.is_own_work(lead, task) else None), False
    if not (named := leading.addressed(actor, to)):
        return None, True
    if actors.is_own_work(named, task):
        whose = "your" if named == actor.agent else f"in part {named.name}'s"
        raise Refused(f"{task} is {whose} own work, so someone else reviews it. Name them, or leave `to` out.")
    return named, False
