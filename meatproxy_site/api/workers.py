"""Launching, finding and closing workers, for the human's verbs."""

import asyncio
from typing import Any

from bridge.launching import closing, plans, workers
from bridge.launching.workers import State
from bridge.models import Worker
from meatproxy_site.api.routes import route
from rooms.core import changes
from rooms.core.database import in_database
from rooms.home import limits
from rooms.home.refused import Refused
from rooms.repositories import checkouts


@route("workers/launch")
async def launch(
    name: str, client: str, cwd: str, prompt: str, task: str, model: str, base: str, here: bool,
    environment: dict[str, str],
) -> dict[str, Any]:  # fmt: skip
    folder = await asyncio.to_thread(checkouts.real_path, cwd)
    wish = plans.Wish(name, client, str(folder), prompt, task, model, base, here)
    plan = await asyncio.to_thread(plans.checked, wish, environment)
    return _facts(await in_database(plans.enter, plan, environment))


@route("workers/watch")
async def watch(id: int, state: str, timeout: float) -> dict[str, Any]:
    """The worker, once it has left this state or is held up."""

    def look() -> Worker | None:
        worker = workers.numbered(id)
        return worker if worker.state != state or worker.held_up else None

    found = await changes.until(look, workers.WORKERS, timeout=limits.checked_timeout(timeout))
    worker = found or await in_database(workers.numbered, id)
    if worker.state == State.CLOSED and worker.failure:  # The terminal shows it, so it is no need.
        await in_database(workers.change, worker, failure_seen=True)
    return _facts(worker)


@route("workers/terminal")
def terminal(who: str, room: str, cwd: str) -> dict[str, str]:
    workers.note_exits()
    worker = workers.named(who, room, cwd)
    if worker.state not in (*Worker.IN_TERMINAL, State.RUNNING) or not worker.tmux_socket:
        again = " Launch it again to go on." if worker.state == State.CLOSED else ""
        raise Refused(f"{worker.name} is {worker.state}, and has no terminal.{again}")
    return {"socket": worker.tmux_socket, "session": worker.tmux_session}


@route("workers/close")
def close(who: str, room: str, cwd: str) -> dict[str, Any]:
    worker = workers.named(who, room, cwd)
    closing.close(worker)
    return _facts(workers.numbered(worker.pk))


def _facts(worker: Worker) -> dict[str, Any]:
    return {
        "id": worker.pk,
        "name": worker.name,
        "address": worker.address,
        "runtime": worker.client,
        "state": worker.state,
        "checkout": worker.folder,
        "branch": worker.worktree.branch if worker.worktree else None,
        "port": worker.port,
        "resumed": worker.resumes,
        "held_up": worker.held_up or None,
        "failure": worker.failure or None,
        "outcome": worker.outcome or None,
    }
