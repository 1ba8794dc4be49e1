"""Signals between server processes that share PostgreSQL. Redis makes them quick, and polling makes them certain."""

import asyncio
import logging
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from channels.layers import get_channel_layer

from rooms.core import changes
from rooms.core.database import in_database
from rooms.home.config import config
from rooms.models import Agent, Delivery, Message

logger = logging.getLogger(__name__)

GROUP = "servers"
POLL_S = 1
# With nothing to say, a process still speaks this often, so that it notices a Redis that is gone.
GREET_S = 5


class Heard(tuple[str, ...]):
    """Topics that did not start in this process, and are not passed on."""


class Link:
    def __init__(self, layer: Any) -> None:
        self.layer = layer
        self.is_up = False
        self._outgoing: set[str] = set()
        self._due = asyncio.Event()

    async def run(self) -> None:
        while True:
            try:
                await self._converse()
            except* Exception as failure:
                if self.is_up:
                    logger.warning("Redis is away, so signals are polled for: %r", failure.exceptions[0])
                self.is_up = False
            with suppress(Exception):
                await self.layer.flush()
            await asyncio.sleep(POLL_S)

    async def _converse(self) -> None:
        name = await self.layer.new_channel()
        await self.layer.group_add(GROUP, name)
        with changes.following(self._queue):
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._receive(name))
                tasks.create_task(self._send(name))

    def _queue(self, topics: Collection[str]) -> None:
        if not isinstance(topics, Heard):
            self._outgoing.update(topics)
            self._due.set()

    async def _receive(self, name: str) -> None:
        """A process also hears itself, which shows that the link works both ways."""
        while True:
            async with asyncio.timeout(2 * GREET_S):
                signal = await self.layer.receive(name)
            if signal["from"] != name:
                changes.publish(Heard(signal["topics"]))
            if not self.is_up:
                logger.info("Redis is connected")
                changes.publish([changes.EVERYTHING])  # Either side may have missed some.
                self.is_up = True

    async def _send(self, name: str) -> None:
        while True:
            topics, self._outgoing = list(self._outgoing), set()
            await self.layer.group_send(GROUP, {"type": "changed", "from": name, "topics": topics})
            await changes.park(self._due, changes.deadline_in(GREET_S))


async def run() -> None:
    if not config().database_url:
        return
    link = Link(get_channel_layer("peers"))
    async with asyncio.TaskGroup() as tasks:
        if link.layer:
            tasks.create_task(link.run())
        await _poll(link)


async def _poll(link: Link) -> None:
    """It runs beside Redis too, for a process that dies between a commit and its signal."""
    newest = await in_database(_newest)
    changes.publish(Heard([changes.EVERYTHING]))
    while True:
        await asyncio.sleep(POLL_S)
        newest, topics = await in_database(_since, newest)
        if not link.is_up:
            # Not the parked waits, which may be thousands: their mail is found above.
            crowded = ("agent:", "hold:", changes.EVERYTHING, changes.PAUSES)
            topics += [topic for topic in changes.watched() if not topic.startswith(crowded)]
        if topics:
            changes.publish(Heard(topics))


def _newest() -> int:
    return Message.objects.order_by("-pk").values_list("pk", flat=True).first() or 0


def _since(seen: int) -> tuple[int, list[str]]:
    newest = _newest()
    if newest <= seen:
        return seen, []
    unread = Agent.objects.filter(deliveries__message__gt=seen, deliveries__state=Delivery.State.QUEUED)
    recipients = unread.only("chat").distinct()
    return newest, [changes.WAKE, *(topic for agent in recipients for topic in agent.topics)]
