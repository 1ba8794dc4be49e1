"""Claims end, and those who want a path hear that it is free, even if its holder timed out or died without a word."""

import asyncio

from claims import denials, leases, queue
from claims.guard import decisions
from rooms.core import changes
from rooms.core.database import in_database, in_reader

# Only while there are claims. Neither a lease's end nor a dead process sends a signal.
INTERVAL_S = 2
# However fast claims come and go, the denials are gone through no more often than this.
REST_S = 0.25


async def run() -> None:
    await in_database(queue.forget_waits)  # Those of the process that did this work before.
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(_settle())
        tasks.create_task(_tell())


async def _settle() -> None:
    with changes.watching(leases.CHANGED) as changed, changes.watching() as stirred:
        while True:
            await in_database(leases.settle)
            if await in_reader(decisions.known.refresh):
                await changes.park(stirred, changes.deadline_in(INTERVAL_S))
            else:
                await changes.park(changed, None)


async def _tell() -> None:
    with changes.watching(leases.CHANGED) as changed:
        while True:
            await in_database(denials.tell_what_is_free)
            await asyncio.sleep(REST_S)
            await changes.park(changed, None)
