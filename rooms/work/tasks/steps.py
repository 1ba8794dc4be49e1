"""What every change to a task is made of. Call each inside a write."""

from rooms import clock
from rooms.core import changes, lifecycle
from rooms.core.database import store
from rooms.home.refused import Refused
from rooms.mail import lines, messages
from rooms.members import names
from rooms.models import Agent, Message, Task, TaskEvent
from rooms.transcripts import words
from rooms.work import fields
from rooms.work.tasks import telling
from rooms.work.tasks.actors import Actor

# A brief and a review fit in one result together, with room for older notes.
BRIEF_BYTES, NOTE_BYTES = 16 * 1024, 12 * 1024
NO_REVIEW = {"reviewer": None, "reviewed_by_human": False, "owner_left": False}


def checked_text(written: str, name: str, most: int) -> str:
    text = fields.paragraph(written, name, most)
    if (size := len(lines.indent(text).encode())) > most:
        raise Refused(
            f"{name} takes {size:,} bytes and the limit is {most:,}. Put the text in a file and give its path."
        )
    return text


def record(task: Task, actor: Actor | None, action: TaskEvent.Action, note: str = "", detail: str = "") -> TaskEvent:
    """Without an actor, it is the server that observed it."""
    who = {"agent": actor.agent, "name": actor.name, "from_human": actor.is_human} if actor else {"name": names.SERVER}
    if actor and actor.is_human:
        messages.reset_task(task)
    changes.announce(changes.of_room(task.room_id))
    note = checked_text(note, "the note", NOTE_BYTES)
    found_by = words.spaced(f"{task} {task.title} {task.brief}" if action == TaskEvent.Action.ADD else note)
    return task.events.create(action=action, note=note, detail=detail, words=found_by, **who)


def ask_to_act(event: TaskEvent, message: Message) -> None:
    """The message is withdrawn when the task next moves."""
    store(event, call=message)


def move(task: Task, status: Task.Status, owner: Agent | None, **values: object) -> bool:
    """Change its status or owner. False if the owner that it had until now never heard of it."""
    before, unaware = task.owner, telling.withdraw_calls(task)
    knew = task.status != Task.Status.OPEN or task.owner_id not in unaware
    if before and task.claimed and (owner != before or status not in (Task.Status.TAKEN, Task.Status.REVIEW)):
        held = task.claimed
        store(task, claimed=[])
        lifecycle.task_let_go.send(sender=None, agent=before, paths=held)
    now = clock.now()
    finished_at = now if status in (Task.Status.DONE, Task.Status.CANCELLED) else None
    store(task, status=status, owner=owner, changed_at=now, finished_at=finished_at, **(NO_REVIEW | values))
    if owner != before or finished_at:
        messages.reset_task(task)
    changes.announce(changes.of_room(task.room_id))
    return knew
