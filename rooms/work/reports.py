"""Reports come from the agent alone. Hooks may remind it to report, and never guess a task."""

from collections.abc import Iterator
from contextlib import contextmanager

from rooms import clock
from rooms.core import changes
from rooms.core.database import write
from rooms.home.refused import Refused
from rooms.members import agents
from rooms.members.callers import Caller
from rooms.models import Agent, Chat, Reminder, Report
from rooms.work import fields, joining

# A report is read in a list beside many others. At these lengths any one entry still fits in a result.
TASK_LENGTH = 300
DETAIL_LENGTH = 2_000
LABEL_LENGTHS = {"repository": 500, "branch": 250, "ticket": 100, "lane": 60, "stage": 60}


def publish(
    agent: Agent, *, task: str, status: str, detail: str, role: str, by_subagent: bool, **labels: str
) -> Report:
    """Replace the agent's report. `labels` are those of LABEL_LENGTHS."""
    written = {name: fields.line(labels[name], name, length) for name, length in LABEL_LENGTHS.items()} | {
        "task": fields.line(task, "task", TASK_LENGTH),
        "status": fields.choice(status, "status", Report.Status.values, required=True),
        "detail": fields.paragraph(detail, "detail", DETAIL_LENGTH),
        "role": fields.choice(role, "role", Report.Role.values),
    }
    if not written["task"]:
        raise Refused("task is empty. Say in one line what you are working on.")
    with write():
        changes.announce(changes.of_room(agent.room_id))
        stamp = {"by_subagent": by_subagent, "reported_at": clock.now()}
        return Report.objects.update_or_create(agent=agent, defaults=written | stamp)[0]


@contextmanager
def entering_own(caller: Caller, me: str, room: str) -> Iterator[Agent]:
    """A subagent is often handed its parent's name. The report, the ask and the name stay the parent's to change."""
    with joining.entering(caller, me, room) as agent:
        if caller.subagent and (report := current(agent)) and not report.by_subagent:
            raise Refused(f"{agent.name}'s entry is your parent's. As a subagent, use a name of your own.")
        yield agent


def current(agent: Agent) -> Report | None:
    """Its report, unless that was left by an earlier holder of the name."""
    report: Report | None = getattr(agent, "report", None)
    return report if report and agent.joined_at and report.reported_at >= agent.joined_at else None


def needs_update(agent: Agent) -> bool:
    """Its chat has had a prompt since the report."""
    report, prompted_at = current(agent), agent.chat and agent.chat.prompted_at
    return bool(report and prompted_at and prompted_at > report.reported_at)


def take_reminders(chat: Chat) -> list[Agent]:
    """The chat's agents to remind at this prompt: once for each report, and after that only every half hour."""
    due = [agent for agent in agents.members_of(chat) if _is_due(agent)]
    if due:
        with write():
            for agent in due:
                Reminder.objects.update_or_create(agent=agent, defaults={"at": clock.now()})
    return due


def _is_due(agent: Agent) -> bool:
    report, reminder = current(agent), getattr(agent, "reminder", None)
    if report and not needs_update(agent):
        return False
    since = report.reported_at if report else agent.joined_at
    return reminder is None or reminder.at < since or reminder.at < clock.now() - clock.SILENCE
