"""A runner's life: take jobs from the server, carry each out, and report. `rooms.core.jobs` is the server's side."""

import asyncio
import logging
import os
import signal
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from rooms.home import client, credentials, limits
from rooms.home.processes import Parent
from rooms.home.refused import Refused

logger = logging.getLogger(__name__)

T = TypeVar("T")
Report = Callable[..., Awaitable[None]]  # report(event, **details), of one job.
CarryOut = Callable[[dict[str, Any], Report], Awaitable[None]]

POLL_S = 3  # One wait for jobs. Between two, the runner sees whether it is still wanted.
RETRY_S = 0.5
# A runner that the server started stays for the next job of a conversation, then gives its memory back.
IDLE_S = 30
# With no server for this long, nobody is left to take a result.
ABANDONED_S = 600


def call(route: str, verb: str, pid: int, **arguments: object) -> Any:
    token = credentials.read(credentials.HUMAN_TOKEN)
    return client.call(f"runners/{route}", {"verb": verb, "pid": pid, **arguments}, token=token)


async def in_background(function: Callable[[], T]) -> T:
    """Like asyncio.to_thread, but the process does not wait for it to leave. A runner that lingers is handed jobs."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(function())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)


class Runner:
    """`carry_out` is cancelled if the server takes its job away, or the runner is stopped."""

    def __init__(self, verb: str, carry_out: CarryOut, *, by_hand: bool, outlives_server: bool) -> None:
        self._verb, self._carry_out, self._by_hand = verb, carry_out, by_hand
        self._server = None if by_hand or outlives_server else Parent()
        # A job that has ended stays here until the server drops it, so that it is never begun twice.
        self._jobs: dict[int, asyncio.Task[None]] = {}

    def run(self) -> None:
        with suppress(KeyboardInterrupt, asyncio.CancelledError):
            asyncio.run(self._take_jobs())

    async def _take_jobs(self) -> None:
        this = asyncio.current_task()
        assert this
        with suppress(NotImplementedError):  # Windows has no such signal.
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, this.cancel)
        busy_at = answered_at = time.monotonic()
        while self._by_hand or time.monotonic() - busy_at < IDLE_S:
            if self._is_orphan():  # What it has begun runs to its end. The next server starts its own runner.
                await asyncio.gather(*self._jobs.values())
                return
            try:
                answer = await self._call("take", by_hand=self._by_hand, holding=list(self._jobs), timeout=POLL_S)
            except Refused as refusal:
                if not self._by_hand and time.monotonic() - answered_at > ABANDONED_S:
                    raise
                logger.debug("No jobs: %s", refusal.reason)
                await asyncio.sleep(RETRY_S)
            else:
                answered_at = time.monotonic()
                if answer:
                    self._accept(answer["orders"], answer["dropped"])
            if self._jobs:
                busy_at = time.monotonic()

    def _is_orphan(self) -> bool:
        """The server that would have stopped it was killed."""
        return self._server is not None and self._server.is_gone()

    def _accept(self, orders: list[dict[str, Any]], dropped: list[int]) -> None:
        for job_id in dropped:
            self._jobs.pop(job_id).cancel()
        for order in orders:
            self._jobs[order["id"]] = asyncio.create_task(self._work(order))

    async def _work(self, order: dict[str, Any]) -> None:
        report = partial(self._report, order["id"])
        try:
            await self._carry_out(order, report)
        except Refused as refusal:
            await report("fail", reason=refusal.reason)
        except Exception as error:
            logger.exception("Job %s failed", order["id"])
            await report("fail", reason=f"{self._verb} failed: {error}. Its log has the details.")

    async def _report(self, job_id: int, event: str, **details: object) -> None:
        """It outlasts a restart of the server, which ignores a report that it already has."""
        for name, value in details.items():
            if isinstance(value, str):
                details[name] = limits.storable(limits.shortened(value, limits.RESULT_BYTES))
        while not self._is_orphan():  # An orphan's exit tells the next server that the job is lost.
            try:
                await self._call("report", id=job_id, event=event, details=details)
                return
            except Refused as refusal:
                logger.debug("Job %s is not reported yet: %s", job_id, refusal.reason)
                await asyncio.sleep(RETRY_S)

    async def _call(self, route: str, **arguments: object) -> Any:
        return await in_background(partial(call, route, self._verb, os.getpid(), **arguments))
