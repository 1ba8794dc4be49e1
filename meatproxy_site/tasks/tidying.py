import asyncio

from django.contrib.sessions.backends.db import SessionStore

from rooms import tidying
from rooms.database import in_database

INTERVAL_S = 3600


async def run() -> None:
    while True:
        await in_database(tidying.forget_leftovers)
        await in_database(SessionStore.clear_expired)
        await asyncio.sleep(INTERVAL_S)
