"""One tools/call, from request to answer. Hanging up or cancelling ends the tool, so that it consumes nothing."""

import asyncio
import json
from itertools import count
from typing import Any

from meatproxy_site.mcp import cancels, evidence, registry
from meatproxy_site.mcp.shim import meta_of
from meatproxy_site.server.endpoints import Request
from rooms.home.refused import Refused

# A quick call is answered as plain JSON. After this long it becomes a stream with progress at this interval,
# since Claude Code gives up on a call after 60 s without a first byte.
PROGRESS_S = 15.0

_running: dict[cancels.CallKey, asyncio.Future[Any]] = {}


def cancel(connection: str, request_id: object) -> None:
    # Clients count ids from 0, so without a connection's id there is no telling whose call is meant.
    if not connection:
        return
    key = (connection, str(request_id))
    cancels.undo(key)
    if call := _running.get(key):
        call.cancel()


async def answer(
    request: Request, machine: str, connection: str, request_id: int | str, params: dict[str, Any]
) -> None:
    meta = meta_of(params)
    key = (connection, str(request_id))
    cancels.current_call.set(key)
    call = _running[key] = asyncio.ensure_future(_result(request, machine, connection, params, meta))
    try:
        await request.while_connected(_report_progress(request, call, meta.get("progressToken")))
    finally:
        call.cancel()
        if _running.get(key) is call:
            del _running[key]
    if call.done() and not call.cancelled():
        outcome = {"result": call.result()}
    else:
        outcome = {"error": {"code": 0, "message": "Request cancelled"}}
    response = {"jsonrpc": "2.0", "id": request_id, **outcome}
    await (request.write(_event(response)) if request.started else request.respond_json(response))


async def _result(
    request: Request, machine: str, connection: str, params: dict[str, Any], meta: dict[str, Any]
) -> dict[str, Any]:
    try:
        shown = evidence.of_mcp_call(request.headers, meta, connection, machine)
        text, failed = (await registry.call(params.get("name"), params.get("arguments"), shown)).text, False
    except Refused as refusal:
        text, failed = str(refusal), True
    return {"content": [{"type": "text", "text": text}], "isError": failed}


async def _report_progress(request: Request, call: asyncio.Future[Any], token: object) -> None:
    streams = "text/event-stream" in request.headers.get("accept", "")
    for beat in count(1):
        await asyncio.wait([call], timeout=PROGRESS_S if streams else None)
        if call.done():
            return
        if not request.started:
            await request.start(200, "text/event-stream", {"cache-control": "no-cache"})
        progress = {"progressToken": token, "progress": beat * PROGRESS_S, "message": "waiting"}
        notice = {"jsonrpc": "2.0", "method": "notifications/progress", "params": progress}
        await request.write(b": waiting\n\n" if token is None else _event(notice), more=True)


def _event(message: dict[str, Any]) -> bytes:
    return f"event: message\ndata: {json.dumps(message)}\n\n".encode()
