"""`rundesktop`'s part: typing a message into an app's window. `runbridge` then waits for the reply."""

import asyncio
import time
from pathlib import Path

from bridge.desktop import driver
from bridge.steering.order import Order, check_rights
from bridge.steering.runner.follower import Follower
from bridge.transcripts import catalog
from rooms.home.runner import Report

# File times are coarser than the clock.
CLOCK_SLACK_S = 2
# The driver has a lock of its own. Jobs wait on this one instead, where they hold no thread and can be cancelled.
_keyboard = asyncio.Lock()


async def carry_out(order: Order, report: Report) -> None:
    async with _keyboard:
        await check_rights(order, is_open=True)
        chat_id, how = await asyncio.to_thread(_type, order)
    await report("sent", chat_id=chat_id, how="started" if how == "sent" else how)


def _type(order: Order) -> tuple[str, str]:
    if not order.is_new_chat:
        arrived = Follower(order).arrived
        return order.chat_id, driver.deliver(order.app, order.text, title=order.title, arrived=arrived)
    since = time.time() - CLOCK_SLACK_S

    def new_chat() -> str:
        recent = (chat for chat in catalog.chats_of(catalog.app_named(order.app), order.cwd) if chat.updated >= since)
        return next((chat.id for chat in recent if Follower(order, chat.id).arrived()), "")

    how = driver.deliver(order.app, order.text, folder=Path(order.cwd), arrived=lambda: bool(new_chat()))
    return new_chat(), how
