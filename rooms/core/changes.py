"""Signals that something changed. A signal carries no data: it only means "read the database again"."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TypeVar

from django.db import transaction

from rooms.core.database import in_database

T = TypeVar("T")
Follower = Callable[[Collection[str]], None]

# Wakes every watcher, for when signals may have been missed.
EVERYTHING = "*"
# Some chat has mail or a notice that should wake it.
WAKE = "wake"
PAUSES = "pauses"

_watchers: defaultdict[str, set[asyncio.Event]] = defaultdict(set)
_followers: list[Follower] = []
_loop: asyncio.AbstractEventLoop | None = None


def of_room(room_id: int) -> str:
    """Anything that the board shows of the room."""
    return f"room:{room_id}"


def of_agent(agent_id: int) -> str:
    """The agent's mail, or its right to wait for it."""
    return f"agent:{agent_id}"


def of_chat(chat_id: int) -> str:
    """The chat's state, its notices, or the mail of any of its agents."""
    return f"chat:{chat_id}"


def start() -> None:
    """Deliver signals on the running loop. A process that is not the server has nobody to tell."""
    global _loop
    _loop = asyncio.get_running_loop()


def announce(*topics: str) -> None:
    """Signal these topics once the current transaction has committed."""
    transaction.on_commit(partial(publish, topics))


def watched() -> list[str]:
    return list(_watchers)


def publish(topics: Collection[str]) -> None:
    """Signal these topics now, from any thread."""
    if _loop:
        _loop.call_soon_threadsafe(_deliver, topics)


def _deliver(topics: Collection[str]) -> None:
    for topic in topics:
        for changed in _watchers.get(topic, ()):
            changed.set()
    for follower in _followers:
        follower(topics)


@contextmanager
def following(follower: Follower) -> Iterator[None]:
    """Have every signal passed to a quick function, on the event loop."""
    _followers.append(follower)
    try:
        yield
    finally:
        _followers.remove(follower)


@contextmanager
def watching(*topics: str, exact: bool = False) -> Iterator[asyncio.Event]:
    """An event that these topics set. Watch first and read second, so that no change falls in between."""
    topics = topics if exact else (*topics, EVERYTHING)
    changed = asyncio.Event()
    for topic in topics:
        _watchers[topic].add(changed)
    try:
        yield changed
    finally:
        for topic in set(topics):
            _watchers[topic].discard(changed)
            if not _watchers[topic]:
                del _watchers[topic]


async def park(changed: asyncio.Event, deadline: float | None) -> bool:
    """Wait for the next signal. False means that the deadline, in loop time, came first."""
    try:
        async with asyncio.timeout_at(deadline):
            await changed.wait()
    except TimeoutError:
        return False
    changed.clear()
    return True


def deadline_in(seconds: float) -> float:
    return asyncio.get_running_loop().time() + seconds


async def until(look: Callable[[], T | None], *topics: str, timeout: float) -> T | None:
    """Look in the database now and after each signal, until `look` finds something or the time is up."""
    deadline = deadline_in(timeout)
    with watching(*topics) as changed:
        while (found := await in_database(look)) is None and await park(changed, deadline):
            pass
    return found
