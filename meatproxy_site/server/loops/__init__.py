"""What the server does in the background. A new loop is an async function in one of the two lists."""

import asyncio
import logging
import threading
from collections.abc import Awaitable, Callable

from filelock import AsyncFileLock

from bridge.launching import attending
from bridge.troubles import watch
from bridge.waking import ladder
from meatproxy_site.board import live
from meatproxy_site.server.loops import alerts, chats, claims, jobs, peers, tidying
from rooms.home.config import config

logger = logging.getLogger(__name__)

RETRY_S = 1
IN_EVERY_PROCESS = (live.keep_boards_current, peers.run)
IN_ONE_PROCESS = (
    chats.keep_surveying,
    chats.attend_dialogs,
    ladder.run,
    watch.run,
    claims.run,
    jobs.run,
    attending.run,
    tidying.run,
    alerts.run,
)
_running: list[asyncio.Task[None]] = []


def start() -> None:
    _running.extend(asyncio.create_task(_keep_running(loop)) for loop in IN_EVERY_PROCESS)
    _running.append(asyncio.create_task(_lead()))


async def _lead() -> None:
    """Of several server processes, one does this work. When it dies, its lock passes to another."""
    async with AsyncFileLock(config().home / "tasks.lock", poll_interval=RETRY_S, run_in_executor=False):
        await asyncio.gather(*map(_keep_running, IN_ONE_PROCESS))


async def _keep_running(loop: Callable[[], Awaitable[object]]) -> None:
    """A loop that fails, as on a locked database, is started again."""
    pause = RETRY_S
    while True:
        try:
            await loop()
            return
        except Exception:
            if not threading.main_thread().is_alive():
                return  # The process is exiting, and has already stopped the database's thread.
            logger.exception("Error in %s.%s", loop.__module__, loop.__name__)
            await asyncio.sleep(pause)
            pause = min(pause * 2, 10 * RETRY_S)
