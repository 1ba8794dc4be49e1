"""A JSON-RPC batch: each message is handled as a request of its own, and all of them at once."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from meatproxy_site.mcp import calls
from meatproxy_site.server.endpoints import as_events, as_json, as_text, start_for_request, while_connected

Handle = Callable[[Request, Any], Awaitable[Response]]

# A `wait` that has taken its mail must not sit behind one that is still parked. After this long, answers are streamed.
GATHER_S = 1.0


async def answer(request: Request, messages: list[Any], handle: Handle) -> Response:
    members = [start_for_request(_response(request, message, handle)) for message in messages]
    patience = GATHER_S if calls.takes_a_stream(request) else None
    _, parked = await while_connected(request, asyncio.wait(members, timeout=patience))
    if parked:
        return as_events(_as_they_come(members))
    responses = [member.result() for member in members if member.result()]
    return as_json(responses) if responses else as_text("", 202)


async def _as_they_come(members: list[asyncio.Future[Any]]) -> AsyncIterator[str]:
    for member in asyncio.as_completed(members):
        if response := await member:
            yield calls.event(response)


async def _response(batch: Request, message: Any, handle: Handle) -> Any:
    """What the message would be answered with as plain JSON, which for a notification is None."""
    headers = [(b"accept", b"application/json"), (b"content-type", b"application/json")]
    headers += [(name, value) for name, value in batch.scope["headers"] if name not in dict(headers)]
    # It never hears of a hang-up: the batch does, and cancels it.
    response = await handle(Request({**batch.scope, "headers": headers}, receive=asyncio.Future), message)
    return json.loads(bytes(response.body) or "null")
