"""Signals between server processes that share PostgreSQL. Redis makes them quick, and polling makes them certain."""

import asyncio
import logging
from collections.abc import Collection
from typing import Any

from channels.layers import get_channel_layer

from rooms import changes
from rooms.database import in_database
from rooms.home.config import config
from rooms.models import Agent, Message

logger = logging.getLogger(__name__)

GROUP = "servers"
POLL_S = 1
# Well inside the layer's group_expiry, and soon after a restarted Redis has forgotten us.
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
        name = await self.layer.new_channel()
        while True:
            try:
                with changes.following(self._queue):
                    async with asyncio.TaskGroup() as tasks:
                        for part in (self._greet, self._receive, self._send):
                            tasks.create_task(part(name))
            except* Exception as failure:
                if self.is_up:
                    logger.warning("Redis is away, so signals are polled for: %s", failure.exceptions[0])
                self.is_up = False
            await asyncio.sleep(POLL_S)

    def _queue(self, topics: Collection[str]) -> None:
        if not isinstance(topics, Heard):
            self._outgoing.update(topics)
            self._due.set()

    async def _greet(self, name: str) -> None:
        while True:
            async with asyncio.timeout(GREET_S):
                await self.layer.group_add(GROUP, name)
            if not self.is_up:
                logger.info("Redis is connected")
                changes.publish([changes.EVERYTHING])  # Either side may have missed some.
            self.is_up = True
            await asyncio.sleep(GREET_S)

    async def _receive(self, name: str) -> None:
        while True:
            signal = await self.layer.receive(name)
            if signal["from"] != name:
                changes.publish(Heard(signal["topics"]))

    async def _send(self, name: str) -> None:
        while await changes.park(self._due, None):
            topics, self._outgoing = list(self._outgoing), set()
            await self.layer.group_send(GROUP, {"type": "changed", "from": name, "topics": topics})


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
    recipients = Agent.objects.filter(deliveries__message__gt=seen).only("chat").distinct()
    return newest, [changes.WAKE, *(topic for agent in recipients for topic in agent.topics)]
