"""A JSON-RPC batch: each message is handled as a request of its own, and all of them at once."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from starlette.types import Message

from meatproxy_site.server.endpoints import Request

Handle = Callable[[Request, Any], Awaitable[None]]

# A `wait` that has taken its mail must not sit behind one that is still parked. After this long, answers are streamed.
GATHER_S = 1.0


async def answer(request: Request, messages: list[Any], handle: Handle) -> None:
    members = [asyncio.ensure_future(_response(request, message, handle)) for message in messages]
    try:
        sending = await request.while_connected(_send(request, members))
    finally:
        for member in members:
            member.cancel()
    if not sending.cancelled():
        sending.result()


async def _send(request: Request, members: list[asyncio.Task[bytes]]) -> None:
    streams = "text/event-stream" in request.headers.get("accept", "")
    _, parked = await asyncio.wait(members, timeout=GATHER_S if streams else None)
    if parked:
        await request.start(200, "text/event-stream", {"cache-control": "no-cache"})
        for member in asyncio.as_completed(members):
            if response := await member:
                await request.write(b"event: message\ndata: %s\n\n" % response, more=True)
        await request.write(b"")
    elif responses := [member.result().decode() for member in members if member.result()]:
        await request.respond(200, f"[{','.join(responses)}]", "application/json")
    else:
        await request.respond(202, "")


async def _response(batch: Request, message: Any, handle: Handle) -> bytes:
    """What the message would be answered with as plain JSON, which for a notification is nothing."""
    body = bytearray()

    async def stay_connected() -> Message:
        return await asyncio.Future[Message]()

    async def keep(event: Message) -> None:
        body.extend(event.get("body", b""))

    headers = [(b"accept", b"application/json"), (b"content-type", b"application/json")]
    headers += [(name, value) for name, value in batch.scope["headers"] if name not in dict(headers)]
    await handle(Request({**batch.scope, "headers": headers}, stay_connected, keep), message)
    return bytes(body)
