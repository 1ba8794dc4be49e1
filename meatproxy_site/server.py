"""Running the application on daphne."""

import asyncio
import logging
from collections.abc import Callable

from daphne.server import Server, twisted_loop

from bridge import hook_program
from meatproxy_site import tasks
from meatproxy_site.api import routes
from meatproxy_site.asgi import application
from rooms import changes, waiting, workers
from rooms.database import in_database
from rooms.home.config import config

logger = logging.getLogger(__name__)

# Enough for every parked agent to reconnect at once after a restart.
BACKLOG = 2048


def run(ready: Callable[[], None], *, signal_handlers: bool = True) -> None:
    """Serve until SIGTERM or Ctrl+C. `ready` is called on the database's thread once requests are answered."""

    async def begin() -> None:
        changes.start()
        await in_database(waiting.forget_listeners)
        tasks.start()
        await in_database(ready)
        logger.info("Listening on %s", config().url)

    routes.load()
    hook_program.place()
    starting: list[asyncio.Task[None]] = []
    endpoint = f"tcp:port={config().port}:interface=127.0.0.1:backlog={BACKLOG}"
    server = Server(
        application,
        [endpoint],
        signal_handlers=signal_handlers,
        ready_callable=lambda: starting.append(twisted_loop.create_task(begin())),
        server_name="meat-proxy",
    )
    try:
        server.run()
    finally:
        workers.stop_all()
        logger.info("Stopped")
