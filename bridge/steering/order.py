"""A job as a runner gets it, and what the routes into every client share. It imports no Django."""

import asyncio
from collections.abc import Awaitable
from typing import Any, NamedTuple

from bridge.clients.capabilities import STEERING, TRANSCRIPTS
from bridge.steering.rights import Rights, from_json
from bridge.transcripts import catalog
from bridge.transcripts.turns import Turn
from rooms.home.refused import Refused


class Order(NamedTuple):
    id: int
    kind: str
    app: str
    chat_id: str
    is_new_chat: bool
    title: str
    cwd: str
    text: str
    send_now: bool
    mode: str  # For a chat that has to be opened.
    rights: Rights | None  # The most that the chat may be able to do. None if a person accepted not knowing.
    sender: str
    sender_mode: str
    offset: int  # The transcript's size before the job began.
    dest_dir: str
    # An earlier runner took it, so it must not be delivered again.
    only_follow: bool
    delivery: str

    @property
    def client(self) -> str:
        return catalog.app_named(self.app).client

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Order":
        return cls(**fields)._replace(rights=from_json(fields["rights"]))


class Delivered(NamedTuple):
    chat_id: str
    how: str
    note: str = ""
    into: int | None = None
    # From the chat's own process, where the runner runs it. Otherwise the transcript tells.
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
