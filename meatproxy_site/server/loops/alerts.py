"""Sends an alert for each need that lasts. With no service set, it does nothing and loads nothing."""

import asyncio
import logging
from concurrent.futures import Future
from threading import Thread

from rooms import clock
from rooms.core import changes
from rooms.core.database import in_database
from rooms.home.config import config
from rooms.home.refused import Refused
from rooms.needs.alerts import outbox, services
from rooms.needs.alerts.services import Alert, Service
from rooms.needs.registry import Need

logger = logging.getLogger(__name__)

# Some needs come with time alone, so they are looked for: at least once within `alert_after`, and within these bounds.
QUICKEST_LOOK_S, SLOWEST_LOOK_S = 1, 30
# The pause after a failure doubles from the first to the second.
FIRST_RETRY_S, LAST_RETRY_S = 2, 120


async def run() -> None:
    if not config().alerts:
        return
    by_mark = {service.mark: service for service in await asyncio.to_thread(services.configured)}
    sending: dict[str, asyncio.Task[None]] = {}
    pauses = dict.fromkeys(by_mark, FIRST_RETRY_S)
    with changes.watching() as look_again:
        async with asyncio.TaskGroup() as group:
            while True:
                free = [mark for mark in by_mark if mark not in sending or sending[mark].done()]
                rest: float = min(max(config().alert_after, QUICKEST_LOOK_S), SLOWEST_LOOK_S)
                for mark, batch in (await _batches(free)).items():
                    if (left := (batch.send_at - clock.now()).total_seconds()) > 0:
                        rest = min(rest, left)
                    else:
                        sending[mark] = group.create_task(_deliver(by_mark[mark], mark, batch.needs, pauses))
                        sending[mark].add_done_callback(lambda _: look_again.set())
                await changes.park(look_again, changes.deadline_in(rest))


async def _batches(marks: list[str]) -> dict[str, outbox.Batch]:
    """A database that is away must not cancel the alerts that are on their way."""
    try:
        return await in_database(outbox.next_batches, marks) if marks else {}
    except Refused:
        return {}


async def _deliver(service: Service, mark: str, due: list[Need], pauses: dict[str, int]) -> None:
    if not (needs := await in_database(outbox.take, mark, due)):
        return
    failure = await send(service, await in_database(outbox.alert_of, needs))
    await in_database(outbox.settle, mark, needs, failure)
    pause, pauses[mark] = pauses[mark], min(2 * pauses[mark], LAST_RETRY_S) if failure else FIRST_RETRY_S
    if failure:
        logger.warning("An alert to %s failed, and is tried again in %d s: %s", service.title, pause, failure)
        await asyncio.sleep(pause)


def send(service: Service, alert: Alert) -> "asyncio.Future[str]":
    """On a thread of its own, so that a service that hangs holds up neither a shared pool nor the server's exit."""
    outcome: Future[str] = Future()
    outcome.set_running_or_notify_cancel()
    Thread(target=lambda: outcome.set_result(service.send(alert)), name="alert", daemon=True).start()
    return asyncio.wrap_future(outcome)
