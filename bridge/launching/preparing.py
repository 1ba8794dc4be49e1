"""From a launch that may go ahead to a terminal in which its client starts."""

import asyncio
import os
import re
import socket
from collections.abc import Container
from pathlib import Path

from bridge.clients.capabilities import LAUNCHING
from bridge.clients.shared.programs import client_environment, find_program
from bridge.launching import handover, own_work, requests, workers, worktrees
from bridge.launching.opener import Orders
from bridge.launching.start import Start
from bridge.launching.terminals import Terminal
from bridge.launching.workers import State
from bridge.models import Worker, Worktree
from bridge.steering.rights import Level, from_json
from rooms.core.database import in_database, write
from rooms.home import config, interpreter, processes
from rooms.home.refused import Refused
from rooms.members import workplaces
from rooms.repositories import checkouts

# So that two launches at once do not choose the same folder or port, or trip over git's locks.
_one_at_a_time = asyncio.Lock()


async def prepare(worker: Worker) -> None:
    """Each thing is recorded before it is made, so that it can be cleared away if the server dies in between."""
    if not await in_database(workers.change, worker, [State.READY], state=State.PREPARING):
        return
    if not worker.is_here:
        async with _one_at_a_time:
            await _provide_worktree(worker)
    await asyncio.to_thread(requests.refuse_if_rights_grew, worker)
    session_id = worker.session_id or LAUNCHING.require(worker.client).new_chat_id()
    orders = await asyncio.to_thread(_orders, worker, session_id)
    session = re.sub(r"[^A-Za-z0-9]+", "-", f"{worker.name}-{worker.pk}").strip("-")
    state = State.SETTING_UP if orders.setup else State.STARTING
    opening = {"state": state, "session_id": session_id, "tmux_session": session}
    if await in_database(lambda: workers.change(worker, [State.PREPARING], **opening)):
        await in_database(workers.change, worker, (), **await asyncio.to_thread(_open, worker, orders))


def orders_file(worker: Worker) -> str:
    return f"{worker.pk}.json"


async def _provide_worktree(worker: Worker) -> None:
    source = Path(worker.source)
    taken = await in_database(lambda: set(Worktree.objects.values_list("folder", flat=True)))
    if worker.worktree:
        place = worker.worktree.place
    else:
        place = await asyncio.to_thread(lambda: worktrees.free_place(checkouts.locate(source).main, worker.name, taken))
    if await asyncio.to_thread(_is_usable, place):
        return
    ports = await in_database(lambda: set(workers.kept().values_list("port", flat=True)))
    await in_database(_record, worker, place, _free_port(ports))
    await asyncio.to_thread(worktrees.make, place, worker.base_commit)
    await in_database(workplaces.set_base, place.folder, worker.base_commit, worker.base_branch)
    await asyncio.to_thread(worktrees.copy_included, source, place.folder)


def _is_usable(place: worktrees.Place) -> bool:
    """False if it has to be made. Whatever else is in its place is refused: the worker must never start outside it."""
    if not os.path.lexists(place.folder):
        if held := own_work.held_by_worktree(place):
            raise Refused(f"{place.folder} is gone, but {held}. `git worktree list` names it: put it on a branch.")
        return False
    if not worktrees.is_intact(place):
        raise Refused(
            f"{place.folder} is no longer a worktree of {place.main}. Mend it with `git worktree repair`, "
            "or move it away."
        )
    return True


def _record(worker: Worker, place: worktrees.Place, port: int) -> None:
    with write():
        worktree = worker.worktree or Worktree.objects.create(
            main=str(place.main), folder=str(place.folder), branch=place.branch
        )
        workers.change(worker, worktree=worktree, made_folder=True, port=port)


def _free_port(promised: Container[int | None]) -> int:
    while True:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            if (port := int(probe.getsockname()[1])) not in promised:
                return port


def _orders(worker: Worker, session_id: str) -> Orders:
    launching, lead = LAUNCHING.require(worker.client), from_json(worker.lead_rights)
    environment = client_environment(handover.read(worker.environment_file) if worker.environment_file else None)
    handover.discard(worker.environment_file)
    place = worker.worktree.place if worker.worktree else None
    may_commit = not lead or (lead.level >= Level.MODEL_DECIDES and not lead.sandboxed)
    git_folders = worktrees.written_by_a_commit(place) if place and may_commit else ()
    start = Start(
        worker.name, worker.folder, worker.prompt, worker.model, session_id, worker.resumes, worker.mode, git_folders
    )
    command = [find_program(launching.PROGRAM, environment), *launching.arguments(start)]
    is_unprepared = bool(place and not own_work.has_baseline(place.folder))
    setup = config.afresh().setup_of(place.main) if place and is_unprepared else ""
    variables = {"PORT": str(worker.port), "WORKER_NAME": worker.name, "SOURCE_CHECKOUT": worker.source}
    return Orders(worker.folder, command, environment, worker.made_folder, is_unprepared, setup, variables)


def _open(worker: Worker, orders: Orders) -> dict[str, object]:
    file = handover.path_of(handover.keep(orders, orders_file(worker)))
    terminal = Terminal(worker.tmux_session).open([*interpreter.running("bridge.launching.opener"), str(file)])
    pane = terminal.pane()
    process = {"pid": pane.pid, "pid_started": processes.started_at(pane.pid)} if pane else {}
    return {"tmux_socket": terminal.socket, **process}
