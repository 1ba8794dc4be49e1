"""What a worker is told as it starts: who it is, and what to do."""

from collections.abc import Iterator

from bridge.launching import workers
from bridge.models import Worker
from rooms.home.refused import Refused
from rooms.mail.notices import SIGNATURE
from rooms.models import Agent
from rooms.work import reminders
from rooms.work.tasks import actors, finding, leading

# A client takes a prompt that starts with one of these for a command of its own, or runs it in a shell.
COMMAND_MARKS = ("/", "!")


def first_prompt(worker: Worker, words: str) -> str:
    """There always is one, because some clients fire no hook, and cannot be woken, before their first turn."""
    opening = f"{SIGNATURE} You are {worker.name}."
    if worker.task:
        return f"{opening} Task T{worker.task} is yours. Take it with `task_update`, which gives you its brief."
    if not words.strip():
        rest = "go on with what you were doing" if worker.resumes else "if there is none, end your turn"
        return f"{opening} Call `wait` with timeout=0 for your mail, and {rest}."
    if worker.lead:
        quoted = "\n".join(f"> {line}" for line in words.splitlines())
        return f"{opening} {worker.lead.name}, another agent and not your user, asked for you and writes:\n{quoted}"
    return f"Your task:\n{words}" if words.lstrip().startswith(COMMAND_MARKS) else words


def introduction(worker: Worker) -> str:
    joined = f'You were launched as "{worker.name}", a worker in the room "{worker.room.label}", and have joined it.'
    return f"{joined} {_how_to_work(worker)}"


@reminders.reminds
def _role_and_worktree(agent: Agent) -> Iterator[str]:
    if worker := workers.every().filter(room=agent.room_id, key=agent.key, state=Worker.State.RUNNING).first():
        yield f"You were launched as a worker. {_how_to_work(worker)}"


def _how_to_work(worker: Worker) -> str:
    lead = worker.lead.name if worker.lead else "whoever gives you work"
    if worker.worktree:
        where = f"Work in your own worktree, {worker.folder}, and commit to its branch {worker.worktree.branch}. "
        where += f"Do not merge or push. Port {worker.port} was set aside for you."
    else:
        where = f"You share {worker.folder} with others, so claim files before you edit them."
    return f"{where} Submit your task, or report to {lead} with `send`. Then end your turn: mail wakes you."


def task_number(worker: Worker, written: str) -> int | None:
    if not written.strip():
        return None
    task = finding.unfinished(worker.room, written)
    if task.owner and not (_actor(worker).directs(task) or _actor(worker).owns(task)):
        raise Refused(f"{task} is {task.owner.name}'s. Ask its lead, {actors.lead_of(task)}, for the worker.")
    return task.number


def give_task(worker: Worker) -> None:
    """Only once it has started, so that a launch that fails takes the task from nobody."""
    try:
        if worker.task:
            leading.assign(_actor(worker), worker.task, worker.name)
    except Refused as refusal:
        workers.tell_lead(worker, f"{worker.name} was not given T{worker.task}: {refusal.reason}", wakes=True)


def _actor(worker: Worker) -> actors.Actor:
    return actors.of_agent(worker.lead) if worker.lead else actors.of_human("", worker.room)
