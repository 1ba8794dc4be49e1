"""Launching a worker, and the workers that are open or have left a worktree."""

import shlex

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from bridge.clients.capabilities import LAUNCHING
from bridge.clients.registry import CLIENTS
from bridge.launching import closing, plans, workers
from meatproxy_site.board.extensions import Context, action, slot
from meatproxy_site.board.view import View
from rooms.home import limits
from rooms.home.refused import Refused
from rooms.models import Room

TONES = {"requested": "warn", "held up": "warn", "running": "ok", "exited": "", "closed": ""}


@slot("header", "board/launch.html", order=10)
def launch_button(view: View) -> Context | None:
    if not (view.room and view.room.folder):
        return None
    return {"clients": [CLIENTS[name] for name in LAUNCHING.all()]}


@slot("side", "board/workers.html", order=15)
def workers_panel(view: View) -> Context | None:
    shown = workers.kept().filter(room__in=view.rooms).reverse()[: limits.PAGE]
    states = ((each, "held up" if each.held_up else "exited" if each.has_exited else each.state) for each in shown)
    rows = [(each, state, TONES.get(state, "accent"), shlex.join(each.attach_command)) for each, state in states]
    return {"rows": rows[::-1]} if rows else None


@action("rooms/<int:room_id>/launch")
def launch_worker(request: HttpRequest, room_id: int) -> str:
    room, form = get_object_or_404(Room, pk=room_id), request.POST
    if not room.folder:
        raise Refused(f"{room.label} has no repository on the server's machine.")
    texts = {
        name: form.get(name, "").replace("\r\n", "\n") for name in ("name", "client", "prompt", "task", "model", "base")
    }
    worker = plans.enter(plans.checked(plans.Wish(folder=room.folder, here="here" in form, **texts)))
    return f"Launching {worker.name}."


@action("workers/<int:worker_id>/resume")
def resume_worker(request: HttpRequest, worker_id: int) -> str:
    last = workers.numbered(worker_id)
    folder = last.worktree.main if last.worktree else last.source
    wish = plans.Wish(last.name, last.client, folder, model=last.model, here=last.is_here)
    return f"Launching {plans.enter(plans.checked(wish)).name} again."


@action("workers/<int:worker_id>/close")
def close_worker(request: HttpRequest, worker_id: int) -> None:
    closing.close(workers.numbered(worker_id))
