"""The server's loop that sees each worker through its start and its closing. A running one needs nothing of it."""

import asyncio
import logging
from datetime import timedelta
from pathlib import Path

from bridge.clients.capabilities import LAUNCHING
from bridge.launching import arrival, closing, own_work, preparing, workers
from bridge.launching.terminals import COLUMNS, Pane
from bridge.launching.workers import State
from bridge.models import Worker
from rooms import clock
from rooms.core import changes
from rooms.core.database import in_database, write
from rooms.home.refused import Refused

logger = logging.getLogger(__name__)

# A terminal sends no signal, so it is read this often during a start, and less often once that waits for the person.
LOOK_S, HELD_LOOK_S = 0.3, 2
# A client starts in a few seconds, and installing a project's packages takes minutes. After this the person is told.
LATE = {State.STARTING: timedelta(seconds=30), State.SETTING_UP: timedelta(minutes=15)}
WHY_LATE = {
    State.STARTING: "has not been heard from: its client may show a dialog, or run none of Meat Proxy's hooks",
    State.SETTING_UP: "is still running the set-up command",
}
LAST_LINES = 12
UNSETTLED = (*Worker.ON_ITS_WAY, State.CLOSING)


async def run() -> None:
    attended: dict[int, asyncio.Task[None]] = {}
    with changes.watching(workers.WORKERS) as changed:
        async with asyncio.TaskGroup() as group:
            while True:
                attended = {number: task for number, task in attended.items() if not task.done()}
                for worker in await in_database(lambda: list(Worker.objects.filter(state__in=UNSETTLED))):
                    if worker.pk not in attended:
                        attended[worker.pk] = group.create_task(_attend(worker.pk))
                        # It may have been closed just as its task ended.
                        attended[worker.pk].add_done_callback(lambda _: changed.set())
                await changes.park(changed, None)


async def _attend(number: int) -> None:
    with changes.watching(workers.WORKERS) as changed:
        while (worker := await in_database(workers.every().filter(pk=number).first)) and worker.state in UNSETTLED:
            if worker.state == State.CLOSING:
                await closing.carry_out(worker)
                continue
            try:
                await _advance(worker, changed)
            except Refused as refusal:
                await in_database(closing.fail, worker, refusal.reason)
            except Exception as error:
                logger.exception("Error in launching %s", worker)
                await in_database(closing.fail, worker, f"{error}. The server's log has the details.")
    if worker and worker.state == State.RUNNING:
        await asyncio.to_thread(worker.terminal.end_with_its_program)


async def _advance(worker: Worker, changed: asyncio.Event) -> None:
    if worker.state == State.READY:
        await preparing.prepare(worker)
    elif worker.state == State.PREPARING:  # Only a server that has died leaves one so.
        raise Refused("the server stopped while its worktree was being made. Launch it again.")
    elif not await in_database(arrival.admit_if_heard_from, worker):
        await _look(worker)
        await changes.park(changed, changes.deadline_in(HELD_LOOK_S if worker.held_up else LOOK_S))


async def _look(worker: Worker) -> None:
    pane = await asyncio.to_thread(worker.terminal.pane)
    if worker.state == State.SETTING_UP and await asyncio.to_thread(own_work.has_baseline, Path(worker.folder)):
        await in_database(workers.change, worker, [State.SETTING_UP], state=State.STARTING, held_up="")
    elif not pane or pane.has_exited:
        raise Refused(_why_it_ended(worker, pane))
    elif (held_up := _held_up(worker, pane)) != worker.held_up:
        await in_database(_hold_up, worker, held_up)


def _held_up(worker: Worker, pane: Pane) -> str:
    dialogs = LAUNCHING.require(worker.client).START_DIALOGS if worker.state == State.STARTING else {}
    # The client may show the prompt before its first hook, and a prompt may be about a dialog.
    screen = pane.screen.replace(worker.prompt, "")
    if shown := [title for words, title in dialogs.items() if words in screen]:
        return f'is waiting at the dialog "{shown[0]}"'
    state = State(worker.state)
    if worker.held_up.startswith(WHY_LATE[state]):  # The same need, though the screen may move.
        return worker.held_up
    return "\n".join([WHY_LATE[state], *_last_lines(pane)]) if clock.now() > worker.changed_at + LATE[state] else ""


def _hold_up(worker: Worker, held_up: str) -> None:
    with write():
        if workers.change(worker, [worker.state], held_up=held_up) and held_up and worker.lead:
            workers.tell_lead(worker, f"{worker.name} {held_up.splitlines()[0]}. The human has been told.", wakes=False)


def _why_it_ended(worker: Worker, pane: Pane | None) -> str:
    if not pane:
        return "its terminal was closed."
    program = "the set-up command" if worker.state == State.SETTING_UP else f"`{worker.client}`"
    ending = f"exited with {pane.status}" if pane.status else "exited"  # tmux does not always learn the status.
    retry = " If its chat cannot be resumed, launching it again begins a new one." if worker.resumes else ""
    return "\n".join([f"{program} {ending}.{retry}", *_last_lines(pane)])


def _last_lines(pane: Pane) -> list[str]:
    lines = [line.rstrip() for line in pane.screen.splitlines() if line.strip() and not line.startswith("Pane is dead")]
    return [line[:COLUMNS] for line in lines[-LAST_LINES:]]
