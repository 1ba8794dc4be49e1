import asyncio

from bridge.waking import survey, waiter
from rooms.core import changes
from rooms.core.database import in_database
from rooms.members import chats

# How soon the board shows a crash or an Esc, and a wake-up that found its client away is tried again.
INTERVAL_S = 15


async def run() -> None:
    await in_database(chats.forget_failed_routes)
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(waiter.drop_lost_waiters())
        with changes.watching(chats.STARTED) as started:
            while True:
                if watched := await in_database(survey.worth_watching):
                    await survey.look_at(watched)
                    changes.publish([changes.WAKE])
                await changes.park(started, changes.deadline_in(INTERVAL_S))
