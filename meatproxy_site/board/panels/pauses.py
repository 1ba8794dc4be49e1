"""Pause and Resume."""

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from meatproxy_site.board import sign_in
from meatproxy_site.board.extensions import Context, action, agent_slot, ending, slot
from meatproxy_site.board.view import View
from rooms.mail import lines
from rooms.members import pauses
from rooms.models import Agent, Pause, Room
from rooms.work import pausing


@slot("header", "board/pause_room.html", order=20)
def room_button(view: View) -> Context | None:
    stopped = any(not pause.agent and pause.room in (None, view.room) for pause in view.pauses)
    return {"most": pausing.REASON_LENGTH} if view.rooms and not stopped else None


@slot("banner", "board/paused.html", order=10)
def banners(view: View) -> Context | None:
    in_view = [each for each in view.pauses if not view.room or _room_of(each) in (None, view.room)]
    rows = [(each, [agent.name for agent in pausing.stopped_by(each) if not agent.is_hooked]) for each in in_view]
    return {"rows": rows} if rows else None


@agent_slot("action", "board/pause_agent.html")
def agent_buttons(agents: list[Agent]) -> dict[int, Context]:
    paused = pauses.among(agents)
    return {
        agent.pk: {"paused": agent in paused, "hookless": not agent.is_hooked, "most": pausing.REASON_LENGTH}
        for agent in agents
        if agent.is_member
    }


def _room_of(pause: Pause) -> Room | None:
    return pause.agent.room if pause.agent else pause.room


@action("pause")
def pause_everything(request: HttpRequest) -> None:
    pausing.pause(None, request.POST.get("reason", ""))


@action("rooms/<int:room_id>/pause")
def pause_room(request: HttpRequest, room_id: int) -> None:
    pausing.pause(get_object_or_404(Room, pk=room_id), request.POST.get("reason", ""))


@action("agents/<int:agent_id>/pause")
def pause_agent(request: HttpRequest, agent_id: int) -> None:
    pausing.pause(get_object_or_404(Agent, pk=agent_id), request.POST.get("reason", ""))


@ending("agents/<int:agent_id>/pause")
def of_pausing(request: HttpRequest, agent_id: int) -> str:
    agent = get_object_or_404(Agent, pk=agent_id)
    if not agent.is_member:
        return f"{agent.name} has left."
    if pauses.covering(agent):
        return f"{agent.name} has been paused from elsewhere."
    return f"{agent.name} is no longer in this list. Pause it in its room."


@action("pauses/<int:pause_id>/resume")
def resume(request: HttpRequest, pause_id: int) -> str:
    pause = get_object_or_404(Pause, pk=pause_id)
    text = request.POST.get("text", "")
    freed = pausing.resume(pause, sign_in.name_of(request), text)
    if still := [agent.name for agent in pausing.stopped_by(pause) if agent not in freed]:
        return f"Another pause still stops {lines.listed(still)}."
    if text.strip() and (ended := [agent.name for agent in pausing.ended_under(pause)]):
        return f"Your message waits for the next chat of {lines.listed(ended)}."
    return ""
