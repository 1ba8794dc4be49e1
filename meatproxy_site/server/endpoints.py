"""What the routes for programs share. They use Starlette, because a parked Django view would hold a thread."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from typing import Any, TypeVar

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response, StreamingResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from rooms.home import limits
from rooms.home.faults import Unavailable
from rooms.home.refused import Refused

T = TypeVar("T")
logger = logging.getLogger(__name__)

MIB = 1024 * 1024
FAULT = "the server hit an unexpected error, and nothing was stored. See server.log in its home."
NO_SNIFFING = {"x-content-type-options": "nosniff"}
EVENT_STREAM = "text/event-stream"


class Denied(Refused):
    """A refusal with an HTTP status of its own."""

    def __init__(self, status: int, reason: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(reason)
        self.status, self.headers = status, headers or {}


def endpoint(handle: Callable[[Request], Awaitable[Response]]) -> ASGIApp:
    """An ASGI app whose refusals and faults are answered in plain words."""

    async def application(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            response = await handle(Request(scope, receive))
        except ClientDisconnect:
            return
        except Refused as refusal:
            response = as_refusal(refusal)
        except Exception:
            logger.exception("Error in %r", scope["path"])
            response = as_refusal(Denied(500, FAULT))
        await response(scope, receive, send)

    return application


def as_text(text: str, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(text.encode(errors="backslashreplace"), status, {**NO_SNIFFING, **(headers or {})}, "text/plain")


def as_json(value: object, status: int = 200) -> Response:
    """Not JSONResponse, which cannot encode a file's name that is not valid Unicode."""
    return Response(json.dumps(value, separators=(",", ":")), status, NO_SNIFFING, "application/json; charset=utf-8")


def as_events(events: AsyncIterator[str]) -> Response:
    return StreamingResponse(events, headers={**NO_SNIFFING, "content-type": EVENT_STREAM, "cache-control": "no-cache"})


def as_refusal(refusal: Refused) -> Response:
    if isinstance(refusal, Denied):
        return as_text(f"{refusal}\n", refusal.status, refusal.headers)
    return as_text(f"{refusal}\n", 503 if isinstance(refusal, Unavailable) else 400)


async def while_connected(request: Request, work: Awaitable[T]) -> T:
    """Await the work, and cancel it if the client hangs up. Call it after `body_of`."""
    task, hang_up = asyncio.ensure_future(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([task, hang_up], return_when=asyncio.FIRST_COMPLETED)
        if hang_up.done():
            raise ClientDisconnect
        return task.result()
    finally:
        task.cancel()
        hang_up.cancel()


def start_for_request(work: Awaitable[T]) -> asyncio.Future[T]:
    """For work that a streamed response reports on. It is cancelled when the request ends, however that comes."""
    task, request_task = asyncio.ensure_future(work), asyncio.current_task()
    assert request_task
    request_task.add_done_callback(lambda _: task.cancel())
    return task


async def body_of(request: Request, limit: int) -> bytes:
    if request.method != "POST":
        raise Denied(405, "this route takes POST only.", {"Allow": "POST"})
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise Denied(413, f"the request is over {limit // MIB} MiB. Put long text in a file and send its path.")
    return bytes(body)


def parse_json(body: bytes) -> Any:
    if not limits.structure_fits(body):
        most = limits.STRUCTURE_BYTES >> 10
        raise Refused(f"the request has over {most} KiB of JSON outside its strings. Send fewer values.")
    try:
        return json.loads(body)
    except (ValueError, RecursionError) as error:
        raise Refused(f"the request is not valid JSON ({error}). Send one UTF-8 JSON object.") from None
