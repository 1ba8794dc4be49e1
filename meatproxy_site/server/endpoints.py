"""What the routes for programs share. They are bare ASGI, because a parked Django view would hold a thread."""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from rooms.home import limits
from rooms.home.refused import Refused
from rooms.storage.faults import Unavailable

logger = logging.getLogger(__name__)

MIB = 1024 * 1024
FAULT = "the server hit an unexpected error, and nothing was stored. See server.log in its home."


class Denied(Refused):
    """A refusal with an HTTP status of its own."""

    def __init__(self, status: int, reason: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(reason)
        self.status, self.headers = status, headers or {}


class Request:
    def __init__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.scope, self.receive, self.send = scope, receive, send
        self.headers = Headers(scope=scope)
        self.started = False

    async def body(self, limit: int) -> bytes:
        if self.scope["method"] != "POST":
            raise Denied(405, "this route takes POST only.", {"Allow": "POST"})
        body = bytearray()
        while len(body) <= limit:
            event = await self.receive()
            body += event.get("body", b"")
            if not event.get("more_body") and len(body) <= limit:
                return bytes(body)
        raise Denied(413, f"the request is over {limit // MIB} MiB. Put long text in a file and send its path.")

    async def start(self, status: int, content_type: str, headers: Mapping[str, str]) -> None:
        self.started = True
        pairs = {"content-type": content_type, "x-content-type-options": "nosniff", **headers}.items()
        encoded = [(name.encode(), value.encode("latin-1")) for name, value in pairs]
        await self.send({"type": "http.response.start", "status": status, "headers": encoded})

    async def write(self, body: bytes, *, more: bool = False) -> None:
        await self.send({"type": "http.response.body", "body": body, "more_body": more})

    async def respond(
        self, status: int, text: str, content_type: str = "text/plain", headers: Mapping[str, str] | None = None
    ) -> None:
        body = text.encode(errors="backslashreplace")
        await self.start(
            status, f"{content_type}; charset=utf-8", {"content-length": str(len(body)), **(headers or {})}
        )
        await self.write(body)

    async def respond_json(self, value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> None:
        await self.respond(status, json.dumps(value, separators=(",", ":")), "application/json", headers)

    async def refuse(self, refusal: Refused) -> None:
        if isinstance(refusal, Denied):
            await self.respond(refusal.status, f"{refusal}\n", headers=refusal.headers)
        else:
            await self.respond(503 if isinstance(refusal, Unavailable) else 400, f"{refusal}\n")

    async def while_connected(self, work: Awaitable[Any]) -> asyncio.Future[Any]:
        """Run the work, and cancel it if the client hangs up. Call it after `body`."""
        task, hang_up = asyncio.ensure_future(work), asyncio.ensure_future(self.receive())
        hang_up.add_done_callback(lambda _: task.cancel())
        try:
            await asyncio.wait([task])
        finally:
            hang_up.cancel()
        return task


def endpoint(handle: Callable[[Request], Awaitable[None]]) -> ASGIApp:
    """An ASGI app whose refusals and faults are answered in plain words."""

    async def application(scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive, send)
        try:
            await handle(request)
        except Refused as refusal:
            await request.refuse(refusal)
        except Exception:
            logger.exception("Error in %r", scope["path"])
            await (request.write(b"") if request.started else request.refuse(Denied(500, FAULT)))

    return application


def parse_json(body: bytes) -> Any:
    if not limits.structure_fits(body):
        most = limits.STRUCTURE_BYTES >> 10
        raise Refused(f"the request has over {most} KiB of JSON outside its strings. Send fewer values.")
    try:
        return json.loads(body)
    except (ValueError, RecursionError) as error:
        raise Refused(f"the request is not valid JSON ({error}). Send one UTF-8 JSON object.") from None
