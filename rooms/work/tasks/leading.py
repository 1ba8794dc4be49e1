"""Adding, assigning and cancelling tasks. The server never picks an owner. Each rule returns what to tell its actor."""

from collections.abc import Sequence

from rooms.core.database import store, write
from rooms.home import limits
from rooms.home.refused import Refused
from rooms.mail import lines, recipients, troubles, turns
from rooms.members import agents, names, pauses
from rooms.models import Agent, Task, TaskEvent
from rooms.work import fields
from rooms.work.tasks import actors, finding, handover, steps, telling
from rooms.work.tasks.actors import Actor

Action, Status = TaskEvent.Action, Task.Status
# One line of a list.
TITLE_LENGTH = 200
# In one room. More is a backlog, which belongs in an issue tracker.
MOST_UNFINISHED = 1_000
# Honest work does not assign or submit one task more often than this. Beyond it, agents may be going in a circle.
FREE_REPEATS = 6


def add(
    actor: Actor, title: str, brief: str = "", to: str = "", paths: Sequence[str] = (), after: Sequence[int | str] = ()
) -> tuple[Task, str]:
    """The paths have been through `claims.tasks.portable`."""
    title, brief = (
        fields.line(title, "the title", TITLE_LENGTH),
        steps.checked_text(brief, "the brief", steps.BRIEF_BYTES),
    )
    if not title:
        raise Refused("the title is empty. Say in one line what is to be done.")
    with write():
        room = actor.room
        if room.tasks.unfinished()[MOST_UNFINISHED - 1 :].exists():
            raise Refused(f"{room.label} has {MOST_UNFINISHED:,} unfinished tasks. Finish or cancel some first.")
        room.refresh_from_db(fields=["last_task"])
        store(room, last_task=(number := room.last_task + 1))
        earlier = _earlier(actor, after, number)
        owner = _owner_named(actor, to) if to.strip() else None
        task = room.tasks.create(
            number=number, title=title, brief=brief, paths=list(paths), owner=owner, lead=actor.agent,
            led_by_human=actor.is_human,
        )  # fmt: skip
        task.after.set(earlier)
        event = steps.record(task, actor, Action.ADD, detail=f"for {owner.name}" if owner else "")
        if owner:
            return task, f"Added {task}. {_brief_owner(actor, event, owner)}"
        telling.notify(task, f"{actor.name} added {task}.", None)
    return task, f"Added {task}. Nobody is told until it is assigned."


def assign(actor: Actor, written: int | str, to: str, note: str = "") -> str:
    if not to.strip():
        raise Refused("to is missing. Name the agent that is to do it.")
    with write():
        task, owner = finding.unfinished(actor.room, written), _owner_named(actor, to)
        forgone = finding.cancelled_blockers(task) if actor.directs(task) else []
        if task.owner == owner and not (task.owner_left or forgone):
            return f"{task} is already {owner.name}'s. Nothing changed."
        if task.owner and not (actor.directs(task) or actor.owns(task)):
            raise Refused(f"{task} is {task.owner.name}'s. Ask its lead, {actors.lead_of(task)}, to assign it.")
        actors.refuse_if_the_humans(actor, task)
        if actor.agent and not task.has_lead:
            store(task, lead=actor.agent)
        before, returns = task.owner, returns_after(actor, task)
        task.after.remove(*forgone)
        without = f", to go ahead without {lines.listed(map(str, forgone))}" if forgone else ""
        event = steps.record(task, actor, Action.ASSIGN, note, f"to {owner.name}{without}")
        if steps.move(task, Status.OPEN, owner, returns=returns) and before not in (None, owner, actor.agent):
            handover.tell_to_stop(task, before, f"{actor.name} assigned it to {owner.name}")
        if task.lead not in (None, actor.agent, owner):
            telling.notify(task, f"{actor.name} assigned {task} to {owner.name}.", task.lead, wakes=False)
        outcome = _brief_owner(actor, event, owner)
        count_if_repeated(actor, event)
    return f"Assigned {task}. {outcome}"


def cancel(actor: Actor, written: int | str, note: str = "") -> str:
    with write():
        task = finding.unfinished(actor.room, written)
        if not actor.directs(task):
            advice = "Drop it, with a note" if actor.owns(task) else "Send them your reason"
            raise Refused(f"only its lead, {actors.lead_of(task)}, can cancel {task}. {advice}.")
        event, owner = steps.record(task, actor, Action.CANCEL, note), task.owner
        if steps.move(task, Status.CANCELLED, owner) and owner not in (None, actor.agent):
            handover.tell_to_stop(task, owner, f"{actor.name} cancelled it")
        lead = task.lead if task.lead not in (actor.agent, owner) else None
        telling.say(event, f"Cancelled {task}.", lead, wakes=bool(lead and lead.is_member))
        return " ".join([f"Cancelled {task}.", *_strand(actor, task)])


def unblock(actor: Actor, finished: Task) -> list[str]:
    """Tell whoever can now go on, or else the lead, who has an owner to find."""
    told = []
    for task in finished.before.unfinished().with_agents().order_by("number"):
        if finding.blockers(task):
            continue
        why = f"{finished} is done"
        event, whom = steps.record(task, None, Action.UNBLOCK, detail=f"since {why}"), task.owner or task.lead
        step = f'Start with task_update(task="{task}", action="take").' if task.owner else "It has no owner yet."
        if whom in (None, actor.agent):
            told.append(f"{task} is ready. {step}")
        else:
            steps.ask_to_act(event, telling.notify(task, f"{task} is ready: {why}. {step}", whom))
            told.append(f"{task} is ready, and {whom} is told.")
    return told[: limits.PAGE]


def _strand(actor: Actor, cancelled: Task) -> list[str]:
    """What waited for it may make no sense without it, so its owner is not set to work. Its lead decides."""
    told = []
    for task in cancelled.before.unfinished().with_agents().order_by("number"):
        choice = f"{task} waits for {cancelled}, which is cancelled. Assign it to go ahead without that, or cancel it."
        if actor.directs(task):
            told.append(choice)
        if task.is_led_by_an_agent and task.lead != actor.agent:
            telling.notify(task, choice, task.lead)
    return told[: limits.PAGE]


def addressed(actor: Actor, to: str) -> Agent | None:
    """None for the human. One that has yet to join is expected, as for a message."""
    name, label = names.split_address(to)
    if name.strip() in ("", "*") or name.startswith("#") or names.key_of(label) not in ("", actor.room.key):
        raise Refused(f"a task goes to one agent in {actor.room.label}. Give that agent's name.")
    if actor.agent and agents.named(actor.room, name) == actor.agent:
        return actor.agent
    try:
        return next(iter(recipients.resolve(name, actor.room, actor.agent).agents), None)
    except recipients.NoSuchName as refusal:
        raise Refused(f"{refusal.fault} Name one of them.") from None


def returns_after(actor: Actor, task: Task) -> int:
    """Whatever sends it from its review back to work counts as a return, until the human has a say."""
    return 0 if actor.is_human else task.returns + (task.status == Status.REVIEW)


def count_if_repeated(actor: Actor, event: TaskEvent) -> None:
    """Handing a task to and fro spends no turn, so it is the hourly limit that ends it."""
    if actor.agent and event.call and event.task.events.filter(action=event.action).count() > FREE_REPEATS:
        store(event.call, counted=turns.count_toward_hour(actor.room))


def _owner_named(actor: Actor, to: str) -> Agent:
    if owner := addressed(actor, to):
        return owner
    raise Refused("a task's owner is an agent. Ask the human with session_ask, or submit a task to them for review.")


def _earlier(actor: Actor, after: Sequence[int | str], own: int) -> list[Task]:
    """A task can only wait for older ones, so the one circle that could be asked for is with itself."""
    if len(after) > limits.PAGE:
        raise Refused(f"after may name at most {limits.PAGE} tasks. Name the last ones of each chain.")
    numbers = sorted(set(map(finding.number_in, after)))
    if own in numbers:
        raise Refused(
            f"there is no T{own} yet: this task would be T{own}, and wait for itself in a circle. Leave it out."
        )
    earlier = [finding.named(actor.room, number) for number in numbers]
    if cancelled := [str(task) for task in earlier if task.status == Status.CANCELLED]:
        raise Refused(f"{lines.listed(cancelled)} was cancelled, and will never be done. Leave it out of after.")
    return earlier


def _brief_owner(actor: Actor, event: TaskEvent, owner: Agent) -> str:
    task = event.task
    waits_for = finding.waits_for(task)
    if owner == actor.agent:
        telling.notify(task, f"{actor.name} is to do {task}.", None)
        return f"It is yours to take{waits_for and f', after {waits_for}'}."
    steps.ask_to_act(event, telling.brief(task, event, waits_for))
    if not owner.is_member:
        return f"{owner.name} has {'left' if owner.left_at else 'not joined yet'}, so the brief waits for that name."
    stops = troubles.for_sender(actor.agent, [owner]).values() if actor.agent else []
    notes = [f"{owner.name} is sent the brief.", *stops, waits_for and f"It waits for {waits_for}."]
    return " ".join(filter(None, [*notes, f"The human has paused {owner.name}." * bool(pauses.covering(owner))]))
