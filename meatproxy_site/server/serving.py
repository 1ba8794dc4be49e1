"""Running the application on daphne."""

import asyncio
import gc
import logging
from collections.abc import Callable
from functools import partial
from io import BytesIO
from typing import Any

from daphne.server import Server, twisted_loop  # isort: skip - it installs the reactor that the next import uses
from daphne.http_protocol import WebRequest

from bridge.hooks import program
from claims import queue
from meatproxy_site.api import routes
from meatproxy_site.asgi import application
from meatproxy_site.server import hooks, loops
from rooms.core import changes, database, runners
from rooms.core.database import in_database
from rooms.home import processes
from rooms.home.config import config
from rooms.mail import restarts
from rooms.members import directory, sightings

logger = logging.getLogger(__name__)

# Enough for every parked agent to reconnect at once after a restart.
BACKLOG = 2048
# daphne hands a body over in pieces of this size, all in one turn of the event loop.
CHUNK_BYTES = 256 * 1024


class LimitedRequest(WebRequest):  # type: ignore[misc]
    """daphne takes in a body of any size before the application sees it. Past every route's limit, ours drops it."""

    def __init__(self, channel: Any, queued: bool) -> None:
        # Twisted would take a form apart, on the event loop and before any token is checked. Nothing uses the result.
        super().__init__(channel, parsePOSTFormSubmission=False)

    def gotLength(self, length: int | None) -> None:
        """Twisted spools a large body to a file, and a full disk would keep this machine's hooks from the guard."""
        if self.getClientAddress().host == "127.0.0.1":
            self.content = BytesIO()
        else:
            super().gotLength(length)

    def handleContentChunk(self, data: bytes) -> None:
        if self.content.tell() <= hooks.MAX_BODY:
            super().handleContentChunk(data)


def _limited(build: Callable[[object], Any], address: object) -> Any:
    protocol = build(address)
    protocol.requestFactory = LimitedRequest
    return protocol


def run(ready: Callable[[], None], *, signal_handlers: bool = True) -> None:
    """Serve until SIGTERM or Ctrl+C. `ready` is called on the database's thread once requests are answered."""

    async def prepare() -> None:
        await in_database(restarts.forget_listeners)
        await in_database(restarts.queue_again)
        await in_database(sightings.learn_birthmarks)
        await in_database(queue.forget_waits)
        if config().public_url:
            await in_database(directory.learn_origins)

    async def begin() -> None:
        server.http_factory.buildProtocol = partial(_limited, server.http_factory.buildProtocol)
        processes.hear_requests_to_stop(twisted_loop.call_soon_threadsafe)
        changes.start()
        loops.start()
        await in_database(ready)
        logger.info("Listening on %s", config().url)

    twisted_loop.run_until_complete(prepare())  # A database that cannot be written is refused before we listen.
    routes.load()
    # Of several processes, this machine's hooks call the one that `install` named, or else the first.
    program.place(keep_address=bool(config().database_url))
    gc.freeze()  # Otherwise each full collection walks all of Django, which makes one call in a hundred slow.
    starting: list[asyncio.Task[None]] = []
    # This machine's own hooks and runners always come by loopback.
    interfaces = {config().listen} if config().listen == "0.0.0.0" else {config().listen, "127.0.0.1"}
    server = Server(
        application,
        [f"tcp:port={config().port}:interface={interface}:backlog={BACKLOG}" for interface in interfaces],
        signal_handlers=signal_handlers,
        ready_callable=lambda: starting.append(twisted_loop.create_task(begin())),
        server_name="meat-proxy",
        request_buffer_size=CHUNK_BYTES,
    )
    try:
        server.run()
        database.at_the_end(restarts.forget_last_reads)
    finally:
        runners.stop_all()
        logger.info("Stopped")
