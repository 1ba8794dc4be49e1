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
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Message

from meatproxy_site.mcp import batches, calls, registry
from meatproxy_site.mcp.shim import BATCH_MESSAGES
from meatproxy_site.server import access
from meatproxy_site.server.endpoints import MIB, as_json, as_text, body_of, endpoint, parse_json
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
async def serve(request: Request) -> Response:
    machine = await access.machine_of(request)
    body = await body_of(request, MIB)
    try:
        message = parse_json(body)
    except Refused as refusal:
        return _rejection(refusal.reason, PARSE_ERROR)
    # It lets a cancel find its call. It is never checked, so it never goes stale.
    connection = request.headers.get(CONNECTION_HEADER, "")[:200]
    revision = request.headers.get(REVISION_HEADER, "").strip() or LAST_WITH_BATCHES
    # The handshake is where a revision is agreed on, so it may come with any.
    if revision not in SUPPORTED_PROTOCOL_VERSIONS and not _is_handshake(message):
        spoken = ", ".join(SUPPORTED_PROTOCOL_VERSIONS)
        return _rejection(f"MCP-Protocol-Version {revision[:40]!r} is not supported. Use one of: {spoken}.")
    if not (isinstance(message, list) and message):
        return await _answer(request, machine, connection, message)
    if revision > LAST_WITH_BATCHES:
        return _rejection(f"MCP {revision} has no batches. Send one JSON-RPC object in each request.")
    if len(message) > BATCH_MESSAGES or any(map(_is_handshake, message)):
        return _rejection(f"a batch holds up to {BATCH_MESSAGES} messages, and no initialize. Split it.")
    return await batches.answer(request, message, lambda member, one: _answer(member, machine, connection, one))


def _is_handshake(message: object) -> bool:
    return isinstance(message, dict) and message.get("method") == "initialize"


async def _answer(request: Request, machine: str, connection: str, message: Any) -> Response:
    if not isinstance(message, dict) or not isinstance(message.get("params", {}), dict | None):
        return _rejection("send one JSON-RPC object, whose params is an object.")
    method, params = message.get("method"), message.get("params") or {}
    if not (isinstance(method, str) or message.keys() & {"result", "error"}):
        return _rejection("the request names no method. Give it one, such as tools/call.")
    if method == "tools/call" and isinstance(message.get("id"), int | str):
        return await calls.answer(request, machine, connection, message["id"], params)
    if method == "notifications/cancelled":
        calls.cancel(connection, params.get("requestId"))
        return as_text("", 202)
    if _BROKEN_UNICODE.search(json.dumps(message, ensure_ascii=False)):  # The SDK cannot quote it in its answer.
        return _rejection("the request holds broken Unicode. Correct it.")
    if isinstance(method, str) and method not in METHODS and isinstance(message.get("id"), int | str):
        unknown = {"code": METHOD_NOT_FOUND, "message": "Method not found"}
        return as_json({"jsonrpc": "2.0", "id": message["id"], "error": unknown})
    return await _through_sdk(request, json.dumps(message).encode(), connection or secrets.token_hex(16))


def _rejection(reason: str, code: int = INVALID_REQUEST) -> Response:
    error = {"code": code, "message": str(Refused(reason))}
    return as_json({"jsonrpc": "2.0", "id": None, "error": error}, 400)


async def _through_sdk(request: Request, body: bytes, connection: str) -> Response:
    """The SDK's transport is an ASGI app, so it is given the body again, and what it sends is gathered."""
    unread: list[Message] = [{"type": "http.request", "body": body}]
    sent: list[Message] = []

    async def replay() -> Message:
        return unread.pop() if unread else await request.receive()

    async def gather(event: Message) -> None:
        sent.append(event)

    manager = StreamableHTTPSessionManager(server, stateless=True, json_response=True)
    async with manager.run():
        await manager.handle_request(request.scope, replay, gather)
    start, *parts = sent
    headers = {**Headers(raw=start["headers"]), CONNECTION_HEADER: connection}
    return Response(b"".join(part.get("body", b"") for part in parts), start["status"], headers)
