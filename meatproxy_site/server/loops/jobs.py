"""Moves every kind of job along: past its confirmation, to a runner, and away from one that has died."""

import time
from typing import Any

from meatproxy_site.api.runners import KINDS
from meatproxy_site.server import steering
from rooms import clock
from rooms.core import changes, jobs, runners
from rooms.core.database import in_database, write

# A runner's death sends no signal, so it is looked for this often while any job is unfinished.
BUSY_S = 1
IDLE_S = 3600  # Otherwise only for a kind's own tidying.
# A runner starts in a second or two. This is under a tool call's usual wait, so its caller hears if none does.
START_S = 45
SERVER_STARTED = clock.now()

WaitingSince = dict[int, float]


async def run() -> None:
    waiting: dict[str, WaitingSince] = {kind.verb: {} for kind in KINDS}
    with changes.watching(*(kind.topic for kind in KINDS)) as changed:
        for kind in KINDS:
            await in_database(kind.recover, SERVER_STARTED)
        while True:
            await in_database(steering.settle_confirmations)
            busy = False
            for kind in KINDS:
                waiting[kind.verb] = await in_database(_check, kind, waiting[kind.verb])
                if waiting[kind.verb]:
                    runners.ensure_running(kind.verb, outlives_server=kind.outlives_server)
                busy = busy or bool(waiting[kind.verb]) or await in_database(kind.held().exists)
            await changes.park(changed, changes.deadline_in(BUSY_S if busy else IDLE_S))


def _check(kind: jobs.Kind[Any], before: WaitingSince) -> WaitingSince:
    """The jobs that wait for a runner. Time in which the server was down or the machine slept does not count."""
    kind.tend()
    jobs.take_back_from_dead_runners(kind)
    now = time.monotonic()
    waiting = {job.pk: before.get(job.pk, now) for job in kind.waiting()}
    if overdue := {pk for pk, since in waiting.items() if now - since > START_S}:
        reason = f"`meat-proxy {kind.verb}` did not start. See {runners.LOG} in Meat Proxy's home."
        with write():
            for job in kind.waiting():
                if job.pk in overdue:
                    kind.not_started(job, reason)
    return waiting
