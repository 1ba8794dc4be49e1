"""/mcp: stateless and POST only, so a restart costs a client nothing.

django-mcp-server's own view is not routed: it holds a thread for each parked call and cannot see a cancel.
Tool calls go straight to its registry, and every other method to the SDK's transport.
"""

import json
import re
import secrets
from typing import Any, cast

from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.shared.version import SUPPORTED_PROTOCOL_VERSIONS
from mcp.types import INVALID_REQUEST, METHOD_NOT_FOUND, PARSE_ERROR
from starlette.types import Message

from meatproxy_site.mcp import batches, calls, registry
from meatproxy_site.mcp.shim import BATCH_MESSAGES
from meatproxy_site.server import access
from meatproxy_site.server.endpoints import MIB, Request, endpoint, parse_json
from rooms.home.refused import Refused

CONNECTION_HEADER = "mcp-session-id"
REVISION_HEADER = "mcp-protocol-version"
# Also the revision that a request without the header is taken to speak.
LAST_WITH_BATCHES = "2025-03-26"
_BROKEN_UNICODE = re.compile("[\ud800-\udfff]")
server = registry.load()
# The SDK answers any other as invalid, and logs a page about it. Claude Code tries one at every start.
METHODS = ["initialize", *(cast(Any, kind).model_fields["method"].default for kind in server.request_handlers)]


@endpoint
async def serve(request: Request) -> None:
    machine = await access.machine_of(request)
    body = await request.body(MIB)
    try:
        message = parse_json(body)
    except Refused as refusal:
        return await _reject(request, refusal.reason, PARSE_ERROR)
    # It lets a cancel find its call. It is never checked, so it never goes stale.
    connection = request.headers.get(CONNECTION_HEADER, "")[:200]
    revision = request.headers.get(REVISION_HEADER, "").strip() or LAST_WITH_BATCHES
    # The handshake is where a revision is agreed on, so it may come with any.
    if revision not in SUPPORTED_PROTOCOL_VERSIONS and not _is_handshake(message):
        spoken = ", ".join(SUPPORTED_PROTOCOL_VERSIONS)
        return await _reject(request, f"MCP-Protocol-Version {revision[:40]!r} is not supported. Use one of: {spoken}.")
    if not (isinstance(message, list) and message):
        return await _answer(request, machine, connection, message)
    if revision > LAST_WITH_BATCHES:
        return await _reject(request, f"MCP {revision} has no batches. Send one JSON-RPC object in each request.")
    if len(message) > BATCH_MESSAGES or any(map(_is_handshake, message)):
        return await _reject(request, f"a batch holds up to {BATCH_MESSAGES} messages, and no initialize. Split it.")
    return await batches.answer(request, message, lambda member, one: _answer(member, machine, connection, one))


def _is_handshake(message: object) -> bool:
    return isinstance(message, dict) and message.get("method") == "initialize"


async def _answer(request: Request, machine: str, connection: str, message: Any) -> None:
    if not isinstance(message, dict) or not isinstance(message.get("params", {}), dict | None):
        return await _reject(request, "send one JSON-RPC object, whose params is an object.")
    method, params = message.get("method"), message.get("params") or {}
    if not (isinstance(method, str) or message.keys() & {"result", "error"}):
        return await _reject(request, "the request names no method. Give it one, such as tools/call.")
    if method == "tools/call" and isinstance(message.get("id"), int | str):
        return await calls.answer(request, machine, connection, message["id"], params)
    if method == "notifications/cancelled":
        calls.cancel(connection, params.get("requestId"))
        return await request.respond(202, "")
    if _BROKEN_UNICODE.search(json.dumps(message, ensure_ascii=False)):  # The SDK cannot quote it in its answer.
        return await _reject(request, "the request holds broken Unicode. Correct it.")
    if isinstance(method, str) and method not in METHODS and isinstance(message.get("id"), int | str):
        unknown = {"code": METHOD_NOT_FOUND, "message": "Method not found"}
        return await request.respond_json({"jsonrpc": "2.0", "id": message["id"], "error": unknown})
    return await _through_sdk(request, json.dumps(message).encode(), connection or secrets.token_hex(16))


async def _reject(request: Request, reason: str, code: int = INVALID_REQUEST) -> None:
    error = {"code": code, "message": str(Refused(reason))}
    await request.respond_json({"jsonrpc": "2.0", "id": None, "error": error}, 400)


async def _through_sdk(request: Request, body: bytes, connection: str) -> None:
    unread: list[Any] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await request.receive()

    async def with_connection(event: Message) -> None:
        if event["type"] == "http.response.start":
            request.started = True
            event["headers"] = [*event["headers"], (CONNECTION_HEADER.encode(), connection.encode("latin-1"))]
        await request.send(event)

    manager = StreamableHTTPSessionManager(server, stateless=True, json_response=True)
    async with manager.run():
        await manager.handle_request(request.scope, replay, with_connection)
