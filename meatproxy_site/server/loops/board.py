"""Tells the open boards to read again. With none open, it does nothing."""

import asyncio

from channels.layers import get_channel_layer

from meatproxy_site.board import live
from rooms.core import changes

# Lets the agent that a message wakes go first, and turns a burst of signals into one.
GATHER_S = 0.015


async def run() -> None:
    layer = get_channel_layer()
    assert layer
    changed = asyncio.Event()
    with changes.following(lambda _: changed.set() if live.watchers else None):
        while await changed.wait():
            await asyncio.sleep(GATHER_S)
            changed.clear()
            await layer.group_send(live.GROUP, {"type": "board.changed"})
