"""Accepting or returning submitted work. Each rule returns what to tell its actor."""

from rooms.core.database import store, write
from rooms.home.refused import Refused
from rooms.models import Task, TaskEvent
from rooms.models.tasks import MOST_RETURNS
from rooms.work.tasks import actors, finding, leading, steps, telling
from rooms.work.tasks.actors import Actor

Action, Status = TaskEvent.Action, Task.Status


def accept(actor: Actor, written: int | str, note: str = "", changed_since: str = "") -> str:
    """`changed_since` says how the work now differs from what was submitted, if it does."""
    with write():
        task = finding.unfinished(actor.room, written)
        actors.refuse_unless_reviewer(actor, task)
        owner = None if task.owner_left else task.owner
        event = steps.record(task, actor, Action.ACCEPT, note, changed_since and f"as submitted. {changed_since}")
        steps.move(task, Status.DONE, task.owner)
        accepted = f"Accepted {task} as it was submitted. {changed_since}" if changed_since else f"Accepted {task}."
        how = " as it was submitted, without any later change" if changed_since else ""
        telling.say(event, f"Accepted {task}{how}. Its claims are freed, and it needs no reply.", owner)
        if task.lead not in (None, actor.agent, task.owner):
            telling.notify(task, f"{actor.name} accepted {task}.", task.lead)
        return " ".join([accepted, *leading.unblock(actor, task)])


def send_back(actor: Actor, written: int | str, note: str) -> str:
    """Past the limit the note is kept, and the task goes to the human. That refusal comes after the commit."""
    with write():
        task = finding.unfinished(actor.room, written)
        actors.refuse_unless_reviewer(actor, task)
        if not note.strip():
            raise Refused("the note is empty. Say what has to change, with file and line.")
        if actor.is_human or task.returns < MOST_RETURNS:
            return _send_back(actor, task, note)
        steps.record(task, actor, Action.NOTE, note, "what is still wrong")
        telling.withdraw_calls(task)
        store(task, returns=MOST_RETURNS + 1, reviewer=None, reviewed_by_human=True)
    raise Refused(
        f"{task} has been returned {MOST_RETURNS} times, so the human now decides on it. Your note is kept for them. "
        "Go on with other work, or end your turn."
    )


def _send_back(actor: Actor, task: Task, note: str) -> str:
    event, returns = steps.record(task, actor, Action.RETURN, note), leading.returns_after(actor, task)
    owner = task.owner
    if owner and not task.owner_left:
        # What was submitted to the human comes back to them, or its lead could accept what they have turned down.
        stays_theirs = task.reviewed_by_human and not task.is_returned_too_often
        steps.move(task, Status.TAKEN, owner, returns=returns, reviewed_by_human=stays_theirs)
        lapsed = " Its paths are not claimed: take it again first." if task.paths and not task.claimed else ""
        said = telling.say(event, f"Returned {task}.{lapsed} Put this right, and submit it again:", owner)
        steps.ask_to_act(event, said)
        return f"Returned {task} to {owner.name}."
    # A chat that now has its name knows nothing of it, and has to take it like anyone else.
    heir = owner if owner and owner.is_member else None
    steps.move(task, Status.OPEN, heir, returns=returns, owner_left=not heir)
    if heir:
        steps.ask_to_act(event, telling.brief(task, event, ""))
        return f"Returned {task} to {heir.name}, who is sent the brief."
    lead = task.lead if task.lead != actor.agent else None
    telling.notify(task, f"{actor.name} returned {task}, whose owner has left. It is open: assign it.", lead)
    return f"Returned {task}. Its owner has left, so it is open: assign it."
