"""The Changes page: whose work there is to look at, or one agent's or task's, and the person's verdict on it."""

from hashlib import sha256

from asgiref.sync import async_to_sync
from django.http import HttpRequest

from meatproxy_site.board import sign_in
from meatproxy_site.board.changes.parts import subject_in
from meatproxy_site.board.extensions import Context, action, agent_slot, page
from meatproxy_site.board.view import View
from rooms.home.refused import Refused
from rooms.models import Agent
from rooms.work import comments, subjects
from rooms.work.tasks import actions, actors


@page("changes", "Changes", "board/changes/page.html", order=20, icon="changes")
def changes(view: View) -> Context:
    if "of" not in view.params:
        return {"subjects": subjects.at_work(view.rooms)}
    try:
        return {"subject": subject_in(view.params)}
    except Refused as refusal:
        return {"why_not": refusal.reason}


@agent_slot("action", "board/changes/link.html", order=10)
def links(agents: list[Agent]) -> dict[int, Context]:
    return {agent.pk: {} for agent in agents if agent.checkout and not agent.machine}


@action("changes/review")
def review(request: HttpRequest) -> str:
    subject, person = subject_in(request.POST), sign_in.name_as_typed(request)
    verdict, draft = request.POST.get("verdict", "comment"), request.POST.get("draft", "")
    text = comments.as_text(request.POST.get("note", ""), comments.parse(request.POST.get("comments", "")))
    if verdict == "comment":
        # Sent again after an answer that was lost, it is posted once.
        return comments.send(person, subject, text, draft and sha256(f"{draft} {text!a}".encode()).hexdigest())
    if verdict not in ("return", "accept") or not subject.task:
        raise Refused("only a task can be returned or accepted. Send the comments instead.")
    actor, seen = actors.of_human(person, subject.room), request.POST.get("seen", "")
    return async_to_sync(actions.carry_out)(actor, subject.name, verdict, text, seen=seen)
