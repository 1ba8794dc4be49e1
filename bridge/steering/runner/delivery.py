"""What the routes into every client share."""

import asyncio
from collections.abc import Awaitable
from typing import NamedTuple

from bridge.clients.capabilities import STEERING, TRANSCRIPTS
from bridge.steering.order import Order
from bridge.transcripts.turns import Turn
from rooms.home.refused import Refused


class Delivered(NamedTuple):
    chat_id: str
    how: str
    note: str = ""
    into: int | None = None
    # From the chat's own process, where the worker runs it. Otherwise the transcript tells.
    result: Awaitable[Turn] | None = None


async def check_rights(order: Order, *, is_open: bool) -> None:
    """A confirmation window can stay open for minutes, and the chat's mode or its project's settings can change."""
    if order.rights is None:
        return
    steering = STEERING.require(order.client)
    if is_open:
        chat = await asyncio.to_thread(TRANSCRIPTS.require(order.client).saved_chat, order.chat_id)
        now = await asyncio.to_thread(steering.rights, chat) if chat else None
    else:
        now = await asyncio.to_thread(steering.rights_in, order.mode, order.cwd)
    if not (now and order.rights.covers(now)):
        raise Refused(f"the chat's permissions have changed to {now or 'unknown ones'}. Nothing was sent: ask again.")
