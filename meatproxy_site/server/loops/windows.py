"""Starts the window worker when a request needs one, and ends the requests whose worker is gone."""

import time

from meatproxy_site.server.windows import hand_run
from rooms import clock
from rooms.core import changes, runners
from rooms.core.database import in_database
from secrets_gate import dispatch, requests

BUSY_S, IDLE_S = 1, 3600  # Between looks, with and without an open request.
WORKER_START_S = 30  # A worker that has taken nothing by then cannot start.
STARTED = clock.now()


async def run() -> None:
    await in_database(dispatch.recover, STARTED)
    waiting_since: dict[int, float] = {}
    last_sweep = STARTED
    with changes.watching(requests.TOPIC) as changed:
        while True:
            if first := await in_database(dispatch.next_in_line):
                waiting_since = {first.pk: waiting_since.get(first.pk, time.monotonic())}
                if time.monotonic() - waiting_since[first.pk] > WORKER_START_S:
                    await in_database(dispatch.give_up_on_worker)
                elif not hand_run.is_present():
                    runners.ensure_running("runwindows", "--on-demand")
                    changes.publish([dispatch.NUDGE])
            began = clock.now()
            if not (busy := await in_database(dispatch.sweep, last_sweep)):
                await in_database(requests.forget_old_results)
            last_sweep = began
            await changes.park(changed, changes.deadline_in(BUSY_S if busy else IDLE_S))
