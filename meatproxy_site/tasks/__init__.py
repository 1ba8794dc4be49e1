"""What the server does in the background. Each module has an `async def run()`, started with the server."""

import asyncio
import logging
from types import ModuleType

from rooms.discovery import modules_in

logger = logging.getLogger(__name__)

RETRY_S = 1
_running: list[asyncio.Task[None]] = []


def start() -> None:
    _running.extend(asyncio.create_task(_keep_running(module)) for module in modules_in(__name__).values())


async def _keep_running(module: ModuleType) -> None:
    """A task that fails, as on a locked database, is started again."""
    pause = RETRY_S
    while True:
        try:
            return await module.run()  # type: ignore[no-any-return]
        except Exception:
            logger.exception("Error in %s", module.__name__)
            await asyncio.sleep(pause)
            pause = min(pause * 2, 10 * RETRY_S)
