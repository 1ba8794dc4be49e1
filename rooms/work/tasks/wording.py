"""Tasks as they are shown: one line each in a list, and as data for programs."""

from typing import Any

from rooms import clock
from rooms.mail import lines
from rooms.members import names, presence, troubles
from rooms.members.workplaces import Workplace
from rooms.models import Agent, Task, TaskEvent
from rooms.work.tasks import finding

Status = Task.Status


def row(task: Task) -> str:
    """Such as `T3 taken by codex (busy: Bash for 12m) [14m]: Add the limiter`."""
    return f"{task} {standing(task)} [{clock.age(task.changed_at)}]: {task.title}"


def standing(task: Task) -> str:
    """Its status, and who or what it waits for."""
    owner = task.owner
    if task.finished_at:
        return f"done by {owner.name}" if owner and task.status == Status.DONE else task.status
    if task.status == Status.REVIEW:
        reviewer = "the human" if task.waits_for_human else task.reviewer
        return f"review pending, {owner.name if owner else 'its last owner'}'s work waits for {reviewer}"
    if owner and task.status == Status.TAKEN:
        return f"taken by {owner.name} ({activity(owner)})"
    waits_for = finding.waits_for(task)
    return ", ".join(
        filter(
            None, ["open", f"for {owner.name} ({activity(owner)})" if owner else "", waits_for and f"after {waits_for}"]
        )
    )


def activity(agent: Agent) -> str:
    """What the server has observed of it, so that a lead does not take silence for death."""
    chat, state = agent.chat, presence.of(agent)
    if stopped := troubles.chat_of(agent):
        return troubles.words_for(stopped)
    if chat and state == presence.Presence.BUSY and (tool := chat.running_tool):
        return f"busy: {tool[0]} for {clock.age(tool[1])}"
    return state


def event_row(event: TaskEvent) -> str:
    """Later lines are indented, so that a note cannot pass for another event."""
    who = f"{event.name} (human)" if event.from_human else event.name
    what = " ".join(filter(None, (who, event.get_action_display(), event.detail)))
    return lines.indent(f"- {clock.age(event.at)} ago, {what}{event.note and ': '}{event.note}")


def data(task: Task) -> dict[str, Any]:
    place = Workplace.parse(task.workplace)
    reviewer = names.HUMAN if task.waits_for_human else task.reviewer and task.reviewer.name
    return {
        "id": str(task),
        "title": task.title,
        "status": str(task.status),
        "owner": task.owner and task.owner.name,
        "owner_state": activity(task.owner) if task.owner and not task.finished_at else None,
        "lead": names.HUMAN if task.led_by_human else task.lead and task.lead.name,
        "reviewer": reviewer,
        "room": task.room.label,
        "paths": task.paths,
        "after": [str(each) for each in sorted(task.after.all(), key=lambda each: each.number)],
        "waits_for": [str(each) for each in finding.blockers(task)],
        "checkout": place.checkout or None,
        "branch": place.branch or None,
        "base": place.base.commit or None,
        "created_at": task.created_at.isoformat(),
        "changed_at": task.changed_at.isoformat(),
    }


def event_data(event: TaskEvent) -> dict[str, Any]:
    said = {"action": str(event.action), "detail": event.detail or None, "note": event.note or None}
    return {"by": event.name, "human": event.from_human, **said, "at": event.at.isoformat()}
