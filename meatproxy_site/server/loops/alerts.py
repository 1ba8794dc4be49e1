"""Sends an alert for each need that lasts. With no service set, it does nothing and loads nothing."""

import asyncio
import logging
from collections.abc import Collection
from concurrent.futures import Future
from threading import Thread

from rooms import clock
from rooms.core import changes
from rooms.core.database import in_database
from rooms.home.config import config
from rooms.home.refused import Refused
from rooms.needs import standstills
from rooms.needs.alerts import outbox, services
from rooms.needs.alerts.services import Alert, Service
from rooms.needs.registry import Need

logger = logging.getLogger(__name__)

# A look is dear. After a change, one within `alert_after` is soon enough, and none follows another sooner than this.
QUICKEST_LOOK_S = 1
# For the needs that come with time alone. With the default `alert_after`, that is still in time.
SLOWEST_LOOK_S = 60
# The first of those to come is a stall, this long after the last change.
STALL_LOOK_S = standstills.QUIET.total_seconds()
# The pause after a failure doubles from the first to the second.
FIRST_RETRY_S, LAST_RETRY_S = 2, 120


async def run() -> None:
    if not config().alerts:
        return
    by_mark = {service.mark: service for service in await asyncio.to_thread(services.configured)}
    sending: dict[str, asyncio.Task[None]] = {}
    pauses = dict.fromkeys(by_mark, FIRST_RETRY_S)
    arrivals, has_changed, is_free = outbox.Arrivals(), asyncio.Event(), asyncio.Event()

    def note_change(topics: Collection[str]) -> None:
        if set(topics) != {changes.WAKE}:  # By itself that changes no need, and an idle server sends it often.
            has_changed.set()

    with changes.following(note_change):
        async with asyncio.TaskGroup() as group:
            follows_change = True
            while True:
                has_changed.clear()
                free = [mark for mark in by_mark if mark not in sending or sending[mark].done()]
                rest = STALL_LOOK_S if follows_change else SLOWEST_LOOK_S
                for mark, batch in (await _batches(free, arrivals)).items():
                    if (left := (batch.send_at - clock.now()).total_seconds()) > 0:
                        rest = min(rest, left)
                    else:
                        sending[mark] = group.create_task(_deliver(by_mark[mark], mark, batch.needs, pauses))
                        sending[mark].add_done_callback(lambda _: is_free.set())
                        sending[mark].add_done_callback(lambda _: has_changed.set())
                latest = changes.deadline_in(rest)
                earliest = min(latest, changes.deadline_in(max(config().alert_after, QUICKEST_LOOK_S)))
                follows_change = await changes.park(is_free, earliest) or await changes.park(has_changed, latest)


async def _batches(marks: list[str], arrivals: outbox.Arrivals) -> dict[str, outbox.Batch]:
    """A database that is away must not cancel the alerts that are on their way."""
    try:
        return await in_database(outbox.next_batches, marks, arrivals)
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
