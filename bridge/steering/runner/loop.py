"""A worker's life: take jobs from the server, run each as a task, and report what became of it."""

import asyncio
import logging
import os
import signal
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import filelock

from bridge.steering.order import Order
from bridge.transcripts.turns import shortened, storable
from rooms.home import client, credentials, limits
from rooms.home.config import config
from rooms.home.refused import Refused

logger = logging.getLogger(__name__)

# The server answers a request for jobs after this long, which is also how long Ctrl+C can take.
POLL_S = 3
RETRY_S = 1
# A worker that the server started stays for the next message of a conversation, then gives its memory back.
IDLE_S = 30
# With no server for this long, nobody is left to take a reply. The transcript still has it.
ABANDONED_S = 600


class Worker:
    def __init__(self, verb: str, carry_out: Callable[["Worker", Order], Awaitable[None]]) -> None:
        self._verb, self._carry_out = verb, carry_out
        self._jobs: dict[int, asyncio.Task[None]] = {}

    def run(self, *, exit_when_idle: bool) -> None:
        """Only one of each kind runs on a home, so that each chat has one owner."""
        try:
            with filelock.FileLock(credentials.create_home() / f"{self._verb}.lock", timeout=0):
                if not exit_when_idle:
                    print(f"Taking jobs from {config().url}. Ctrl+C stops it.", flush=True)
                with suppress(KeyboardInterrupt, asyncio.CancelledError):
                    asyncio.run(self._take_jobs(exit_when_idle))
        except filelock.Timeout:
            raise Refused(f"`{self._verb}` is already running. Stop that one first, or leave it to work.") from None

    async def report(self, order: Order, event: str, **details: object) -> None:
        """It outlasts a restart of the server, which ignores a report that it already has."""
        for name, value in details.items():
            if isinstance(value, str):
                details[name] = storable(shortened(value, limits.RESULT_BYTES))
        while True:
            try:
                await self._call(f"jobs/{event}", id=order.id, **details)
                return
            except Refused as refusal:
                logger.debug("Job %s is not reported yet: %s", order.id, refusal.reason)
                await asyncio.sleep(RETRY_S)

    async def _take_jobs(self, exit_when_idle: bool) -> None:
        this = asyncio.current_task()
        assert this
        with suppress(NotImplementedError):  # Windows has no such signal.
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, this.cancel)
        busy_at = answered_at = time.monotonic()
        while not (exit_when_idle and time.monotonic() - busy_at > IDLE_S):
            try:
                answer = await self._call("jobs/take", verb=self._verb, holding=list(self._jobs), timeout=POLL_S)
            except Refused as refusal:
                if exit_when_idle and time.monotonic() - answered_at > ABANDONED_S:
                    raise
                logger.debug("No jobs: %s", refusal.reason)
                await asyncio.sleep(RETRY_S)
            else:
                answered_at = time.monotonic()
                self._accept(answer)
            if self._jobs:
                busy_at = time.monotonic()

    def _accept(self, answer: dict[str, Any]) -> None:
        for job_id in answer["dropped"]:
            if task := self._jobs.pop(job_id, None):
                task.cancel()
        for order in map(Order.from_json, answer["orders"]):
            if order.id not in self._jobs:
                self._jobs[order.id] = asyncio.create_task(self._work(order))

    async def _work(self, order: Order) -> None:
        try:
            await self._carry_out(self, order)
        except Refused as refusal:
            await self.report(order, "fail", reason=refusal.reason)
        except Exception as error:
            logger.exception("Job %s failed", order.id)
            await self.report(order, "fail", reason=f"{self._verb} failed: {error}. Its log has the details.")

    async def _call(self, route: str, **payload: object) -> Any:
        payload["pid"] = os.getpid()
        return await asyncio.to_thread(client.call, route, payload, token=credentials.read(credentials.HUMAN_TOKEN))
