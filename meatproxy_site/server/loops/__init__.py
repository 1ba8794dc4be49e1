"""What the server does in the background. Each module has an `async def run()`, started with the server."""

import asyncio
import logging
import threading
from types import ModuleType

from filelock import AsyncFileLock

from rooms.core.packages import modules_in
from rooms.home.config import config

logger = logging.getLogger(__name__)

RETRY_S = 1
IN_EVERY_PROCESS = ("board", "peers")
_running: list[asyncio.Task[None]] = []


def start() -> None:
    modules = modules_in(__name__)
    _running.extend(asyncio.create_task(_keep_running(modules.pop(name))) for name in IN_EVERY_PROCESS)
    _running.append(asyncio.create_task(_lead(list(modules.values()))))


async def _lead(modules: list[ModuleType]) -> None:
    """Of several server processes, one does this work. When it dies, its lock passes to another."""
    async with AsyncFileLock(config().home / "tasks.lock", poll_interval=RETRY_S, run_in_executor=False):
        await asyncio.gather(*map(_keep_running, modules))


async def _keep_running(module: ModuleType) -> None:
    """A task that fails, as on a locked database, is started again."""
    pause = RETRY_S
    while True:
        try:
            return await module.run()  # type: ignore[no-any-return]
        except Exception:
            if not threading.main_thread().is_alive():
                return None  # The process is exiting, and has already stopped the database's thread.
            logger.exception("Error in %s", module.__name__)
            await asyncio.sleep(pause)
            pause = min(pause * 2, 10 * RETRY_S)
