"""The Tasks page: every room's progress, one room's tasks or one task, and what the person does to them."""

from datetime import timedelta

from asgiref.sync import async_to_sync
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

import claims.tasks
from meatproxy_site.board import sign_in
from meatproxy_site.board.extensions import Context, action, ending, page, slot
from meatproxy_site.board.tasks import overview, rows
from meatproxy_site.board.view import View
from rooms import clock
from rooms.core.database import write
from rooms.home.refused import Refused
from rooms.members import agents, directory
from rooms.members.callers import Caller
from rooms.models import Agent, Message, Room, Task, TaskEvent
from rooms.work import fields
from rooms.work.tasks import actions, actors, finding, leading, wording

# The page is drawn again at every change. Links reach the rest.
ROWS_IN_GROUP, FINISHED_AT_FIRST, FINISHED_ON_PAGE = 50, 5, 50
EVENTS_SHOWN, MESSAGES_SHOWN = 50, 20
ROOMS_IN_BRIEF = 5
# The same words within this time are a click that was repeated because its answer was lost.
REPEAT = timedelta(minutes=5)


@page("tasks", "Tasks", "board/tasks/page.html", order=5, icon="tasks")
def tasks(view: View) -> Context:
    if not (label := view.params.get("room")):
        found = overview.of(view.rooms, view)
        busy = {each.room for each in found}
        return {"overviews": found, "other_rooms": [room for room in view.rooms if room not in busy]}
    try:
        room = directory.existing(label)
        shown = _task(finding.named(room, task), view) if (task := view.params.get("task")) else _room(room, view)
    except Refused as refusal:
        return {"why_not": refusal.reason}
    members = sorted((each for each in agents.in_room(room.pk) if each.is_member), key=lambda each: each.key)
    return {"room": room, "members": members, **shown}


def _room(room: Room, view: View) -> Context:
    before = finding.number_in(written) if (written := view.params.get("before")) else None
    most = FINISHED_ON_PAGE if before else FINISHED_AT_FIRST
    finished = finding.finished_in(room, before, most + 1)
    [found] = overview.of([room], view) or [overview.Overview(room, [], 0)]
    shown = leading.MOST_UNFINISHED if "all" in view.params else ROWS_IN_GROUP
    return {
        "overview": found,
        "groups": [] if before else [(group, each[:shown], len(each)) for group, each in found.groups],
        "finished": rows.of(finished[:most], view),
        "before": before,
        "older": finished[most - 1] if len(finished) > most else None,
        "title_length": leading.TITLE_LENGTH,
    }


def _task(task: Task, view: View) -> Context:
    is_whole = "all" in view.params
    events = list(task.events.order_by("-pk")[: None if is_whole else EVENTS_SHOWN + 1])
    # The mail that an action causes says what its event says.
    talk = task.messages.filter(kind__in=Message.TALK).exclude(kind=Message.Kind.HANDOFF, counted=None)
    messages = list(talk.order_by("-pk")[: None if is_whole else MESSAGES_SHOWN + 1])
    return {
        "task": task,
        "row": rows.of([task], view)[0],
        "facts": wording.data(task),
        "unblocks": task.before.unfinished().order_by("number"),
        "events": (events if is_whole else events[:EVENTS_SHOWN])[::-1],
        "messages": (messages if is_whole else messages[:MESSAGES_SHOWN])[::-1],
        "has_earlier_events": not is_whole and len(events) > EVENTS_SHOWN,
        "has_earlier_messages": not is_whole and len(messages) > MESSAGES_SHOWN,
    }


@slot("side", "board/tasks/panel.html", order=4)
def progress(view: View) -> Context | None:
    found = sorted(overview.of(view.rooms, view), key=lambda each: (not each.held_up, not each.rows))
    shown = found[:ROOMS_IN_BRIEF]
    return {"overviews": shown, "more": len(found) - len(shown)} if found else None


@action("rooms/<int:room_id>/tasks")
def add_task(request: HttpRequest, room_id: int) -> str:
    room, form = get_object_or_404(Room, pk=room_id), request.POST
    written = [line.strip() for line in form.get("paths", "").splitlines() if line.strip()]
    paths = claims.tasks.portable(written, Agent(room=room, checkout=room.folder), Caller(cwd=room.folder))
    actor, after = actors.of_human(sign_in.name_of(request), room), form.get("after", "").replace(",", " ").split()
    title = fields.line(form.get("title", ""), "the title", leading.TITLE_LENGTH)
    brief, to = _as_kept(form.get("brief", ""), "the brief"), form.get("to", "")
    with write():
        recent = room.tasks.unfinished().filter(led_by_human=True, created_at__gt=clock.now() - REPEAT)
        for same in recent.filter(title=title, brief=brief):
            if (same.paths, same.owner.name if same.owner else "") == (paths, to):
                return f"You have just added that, as {same}."
        return leading.add(actor, title, brief, to, paths, after)[1]


@action("tasks/<int:task_id>/<slug:verb>")
def act_on_task(request: HttpRequest, task_id: int, verb: str) -> str:
    task, form = get_object_or_404(Task, pk=task_id), request.POST
    verb, note = fields.choice(verb, "action", actions.FOR_THE_HUMAN, required=True), form.get("note", "")
    if verb == "note" and _was_just_noted(task, note):
        return f"Noted on {task}."
    to = form.get("to", "") if verb == "assign" else ""
    # A note holds whatever has happened meanwhile.
    seen = "" if verb == "note" else form.get("seen", "")
    actor = actors.of_human(sign_in.name_of(request), task.room)
    told = async_to_sync(actions.carry_out)(actor, task.number, verb, note, to, seen)
    return told + " Its page says how to merge it." * (verb == "accept" and "from_card" in form)


@ending("tasks/<int:task_id>")
def of_task(request: HttpRequest, task_id: int) -> str:
    return finding.what_became_of(get_object_or_404(Task, pk=task_id))


def _was_just_noted(task: Task, note: str) -> bool:
    last = task.events.order_by("pk").last()
    said = (TaskEvent.Action.NOTE, True, _as_kept(note, "the note"))
    return bool(last and last.at > clock.now() - REPEAT and (last.action, last.from_human, last.note) == said)


def _as_kept(written: str, name: str) -> str:
    """Its length is for the rule to judge."""
    return fields.paragraph(written, name, len(written))
