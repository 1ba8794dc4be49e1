"""Moves jobs along: past their confirmation, to a worker, and away from one that has died."""

from bridge.models import JOBS, Job
from bridge.steering import dispatch
from meatproxy_site.api.jobs import asking
from meatproxy_site.server import steering
from rooms.core import changes, runners
from rooms.core.database import in_database
from secrets_gate import requests

# A worker's death sends no signal, so it is looked for this often while any job is unfinished.
CHECK_EVERY_S = 1


async def run() -> None:
    with changes.watching(JOBS, requests.TOPIC) as changed:
        await in_database(dispatch.restart_clocks)
        while True:
            await in_database(steering.settle_confirmations)
            for verb in await in_database(dispatch.workers_needed):
                if not asking[verb]:
                    runners.ensure_running(verb, "--exit-when-idle", outlives=True)
            unfinished = await in_database(Job.objects.unfinished().exists)
            await changes.park(changed, changes.deadline_in(CHECK_EVERY_S) if unfinished else None)
