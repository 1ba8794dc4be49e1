"""One tools/call, from request to answer. Hanging up or cancelling ends the tool, so that it consumes nothing."""

import asyncio
import json
from collections.abc import AsyncIterator
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from bridge.clients.contract import McpCall, table_in, text_in
from bridge.clients.registry import CLIENTS
from meatproxy_site.mcp import cancels, evidence, registry
from meatproxy_site.server.endpoints import EVENT_STREAM, as_events, as_json, start_for_request, while_connected
from rooms.home import limits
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
) -> Response:
    key = (connection, str(request_id))
    cancels.current_call.set(key)
    call = _running[key] = start_for_request(_result(request, machine, connection, params))
    call.add_done_callback(lambda _: _running.get(key) is call and _running.pop(key))
    await while_connected(request, asyncio.wait([call], timeout=PROGRESS_S if takes_a_stream(request) else None))
    if call.done():
        return as_json(_response(call, request_id))
    return as_events(_progress_and_response(call, request_id, table_in(params, "_meta").get("progressToken")))


def takes_a_stream(request: Request) -> bool:
    return EVENT_STREAM in request.headers.get("accept", "")


def event(message: dict[str, Any]) -> str:
    return f"event: message\ndata: {json.dumps(message)}\n\n"


async def _result(request: Request, machine: str, connection: str, params: dict[str, Any]) -> dict[str, Any]:
    try:
        call = McpCall(text_in(params, "name"), table_in(params, "arguments"), table_in(params, "_meta"), connection)
        shown = evidence.of_mcp_call(request.headers, call, machine)
        arguments = params.get("arguments")
        if client := CLIENTS.get(shown.client):
            limits.result_bytes.set(client.result_bytes)
        # Whichever client it is taken for, since a shim can be given any name.
        for client in CLIENTS.values() if isinstance(arguments, dict) else ():
            if text := client.handed_back(call.arguments):
                return _as_result(text, failed=False)
            arguments = client.clean(arguments or {})
        text, failed = (await registry.call(params.get("name"), arguments, shown)).text, False
    except Refused as refusal:
        text, failed = str(refusal), True
    return _as_result(text, failed=failed)


def _as_result(text: str, *, failed: bool) -> dict[str, Any]:
    return {"content": [{"type": "text", "text": text}], "isError": failed}


def _response(call: asyncio.Future[Any], request_id: int | str) -> dict[str, Any]:
    outcome = {"error": {"code": 0, "message": "Request cancelled"}} if call.cancelled() else {"result": call.result()}
    return {"jsonrpc": "2.0", "id": request_id, **outcome}


async def _progress_and_response(call: asyncio.Future[Any], request_id: int | str, token: object) -> AsyncIterator[str]:
    waited = 0.0
    while not call.done():
        waited += PROGRESS_S
        progress = {"progressToken": token, "progress": waited, "message": "waiting"}
        notice = {"jsonrpc": "2.0", "method": "notifications/progress", "params": progress}
        yield ": waiting\n\n" if token is None else event(notice)
        await asyncio.wait([call], timeout=PROGRESS_S)
    yield event(_response(call, request_id))
