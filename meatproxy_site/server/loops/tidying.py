import asyncio

from django.contrib.sessions.backends.db import SessionStore

from bridge.launching import workers
from bridge.steering import jobs
from claims.copies import versions
from claims.guard import authorship
from rooms.core.database import in_database
from rooms.needs import handling
from rooms.needs.alerts import outbox
from rooms.work import tidying
from secrets_gate import requests

INTERVAL_S = 3600
CHORES = (
    tidying.forget_leftovers,
    jobs.forget_finished,
    workers.forget_old,
    requests.forget_unapproved,
    authorship.forget_old,
    handling.forget_ended,
    outbox.forget_old_outcomes,
    SessionStore.clear_expired,
)


async def run() -> None:
    while True:
        for chore in CHORES:
            await in_database(chore)
        await versions.prune()
        await asyncio.sleep(INTERVAL_S)
