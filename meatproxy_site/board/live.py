"""The board's socket.

The browser owns the cursor: it reports the last message that it has, so a reconnect neither repeats nor skips one.
It also asks for each frame, so a tab that stalls holds up one frame and nothing else.
"""

import asyncio
import logging
import time
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from channels.generic.websocket import AsyncWebsocketConsumer
from channels.layers import get_channel_layer
from django.db import Error, connection
from django.http import Http404, QueryDict
from pydantic import ValidationError

from meatproxy_site.board.feed import Feed, TabState
from rooms.core import changes
from rooms.core.database import in_database
from rooms.transcripts import read_marks

logger = logging.getLogger(__name__)

# Each server feeds its own sockets, also where several share a channel layer.
GROUP = f"board.{uuid.uuid4().hex}"
# Lets the agent that a message wakes go first, and turns a burst of signals into one.
GATHER_S = 0.015
# Times left and silences change with no signal.
TICK_S = 5
# The panels give way to the message that changed them, and gather what follows it.
PANELS_DELAY_S = 0.1
# Messages and panels are sent by one loop each, a lane. It rests this many times as long as it worked,
# which leaves most of the interpreter to the agents.
REST = {"messages": 2, "panels": 6}
# Close codes: the first makes the page reload, the second makes it reconnect.
RELOAD, RETRY, NONSENSE = 4000, 4001, 4002
# daphne sends no message over 1 MiB, and a character takes up to four bytes. A longer frame goes in pieces.
PIECE_CHARACTERS = 250_000
# Ends every piece but the last, for pieces.js.
CONTINUED = "\x17"

watchers: set["Live"] = set()
_thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="board")


def _timed(render: Callable[[], str]) -> tuple[str, float]:
    started = time.thread_time()
    try:
        return render(), time.thread_time() - started
    except Error:
        connection.close()  # The next render starts from a fresh connection.
        raise


class Live(AsyncWebsocketConsumer):
    async def connect(self) -> None:
        self.lanes: list[asyncio.Task[None]] = []
        self.stale = {lane: asyncio.Event() for lane in REST}
        self.asked = asyncio.Event()
        self.one_at_a_time = asyncio.Lock()
        scope: Any = self.scope
        params, place = QueryDict(scope["query_string"]), scope["url_route"]["kwargs"]
        self.feed = Feed(params, scope["user"], scope["session"].session_key, **place)
        await self.accept()  # A browser cannot tell a refused socket from a server that is down.
        if not scope["user"].is_authenticated:
            return await self.close(RELOAD)
        await self.channel_layer.group_add(GROUP, self.channel_name)
        watchers.add(self)
        self.lanes = [
            asyncio.create_task(self._follow("messages", self.feed.arrivals, 0)),
            asyncio.create_task(self._follow("panels", self.feed.changes, PANELS_DELAY_S)),
        ]
        return await self.board_changed()

    async def disconnect(self, code: int) -> None:
        watchers.discard(self)
        for lane in self.lanes:
            lane.cancel()
        await self.channel_layer.group_discard(GROUP, self.channel_name)

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if not self.lanes:
            return
        try:
            tab = TabState.model_validate_json(text_data or "")
        except ValidationError:
            await self.close(NONSENSE)
            return
        earlier, self.feed.tab = self.feed.tab, tab
        if tab.next:
            self.asked.set()
        if tab.after != earlier.after:
            self.stale["messages"].set()
        if tab.visible != earlier.visible:
            self.stale["panels"].set()
        if tab.shown:
            await in_database(read_marks.mark_shown, tab.shown)

    async def board_changed(self, event: object = None) -> None:
        for stale in self.stale.values():
            stale.set()

    async def _follow(self, lane: str, render: Callable[[], str], delay: float) -> None:
        try:
            while True:
                if not await changes.park(self.stale[lane], changes.deadline_in(TICK_S)):
                    await self.channel_layer.group_add(GROUP, self.channel_name)  # The layer forgets after a day.
                await asyncio.sleep(delay)
                await asyncio.sleep(await self._push(lane, render) * REST[lane])
        except Http404:
            await self.close(RELOAD)
        except Exception:
            logger.exception("The board could not be updated")
            await self.close(RETRY)

    async def _push(self, lane: str, render: Callable[[], str]) -> float:
        """Send what is new, once the browser has asked for more. Returns the seconds of work that it took."""
        async with self.one_at_a_time:
            await self.asked.wait()
            self.stale[lane].clear()
            frame, cost = await asyncio.get_running_loop().run_in_executor(_thread, _timed, render)
            if frame:
                self.asked.clear()
                for start in range(0, len(frame), PIECE_CHARACTERS):
                    end = start + PIECE_CHARACTERS
                    await self.send(frame[start:end] + CONTINUED * (end < len(frame)))
        return cost


async def keep_boards_current() -> None:
    """Tell the open boards to read again at each change. With none open, it does nothing."""
    layer = get_channel_layer()
    assert layer
    changed = asyncio.Event()
    with changes.following(lambda _: changed.set() if watchers else None):
        while await changed.wait():
            await asyncio.sleep(GATHER_S)
            changed.clear()
            await layer.group_send(GROUP, {"type": "board.changed"})
