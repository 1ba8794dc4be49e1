"""JSON-RPC on stdin and stdout, one message to a line, with any number of requests under way."""

import asyncio
import json
import sys
from collections.abc import Callable, Coroutine
from contextlib import suppress
from threading import Thread
from typing import Any

from meatproxy_site.mcp.shim import BATCH_MESSAGES
from meatproxy_site.mcp.shim.calls import Calls
from meatproxy_site.mcp.shim.identity import Identity
from meatproxy_site.mcp.shim.link import Message
from rooms.home.refused import Refused

Respond = Callable[[Message], None]

PARSE_ERROR, INVALID_REQUEST, INTERNAL_ERROR = -32700, -32600, -32603
# Hanging up ends the call as well, so a server that is slow to take the cancellation is not waited for.
CANCEL_S = 2


class Relay:
    def __init__(self, identity: Identity, room: str) -> None:
        self._calls = Calls(identity, room, _write)
        self._tasks: set[asyncio.Task[None]] = set()
        self._requests: dict[int | str, asyncio.Task[None]] = {}

    async def run(self) -> None:
        """Until stdin closes. The calls that are then cancelled take no mail with them."""
        loop, closed = asyncio.get_running_loop(), asyncio.Event()

        def read() -> None:
            # Not sys.stdin itself, whose lock would abort a Python that exits on Ctrl+C.
            with suppress(RuntimeError), open(sys.stdin.fileno(), "rb", closefd=False) as lines:
                for line in filter(bytes.strip, lines):
                    loop.call_soon_threadsafe(self._take, line)
                loop.call_soon_threadsafe(closed.set)

        Thread(target=read, name="read stdin", daemon=True).start()
        await closed.wait()

    def _take(self, line: bytes) -> None:
        try:
            message = json.loads(line)
        except (ValueError, RecursionError) as error:
            return _write(_error(None, PARSE_ERROR, f"the line is not JSON ({error}). Send one message to a line."))
        if not (isinstance(message, list) and message):
            self._dispatch(message, _write)
        elif len(message) > BATCH_MESSAGES:
            _write(_error(None, INVALID_REQUEST, f"a batch holds up to {BATCH_MESSAGES} messages. Split it."))
        else:
            responses: list[Message] = []
            calls = [call for member in message if (call := self._dispatch(member, responses.append))]
            self._start(_write_together(calls, responses))
        return None

    def _dispatch(self, message: Any, respond: Respond) -> asyncio.Task[None] | None:
        """The task that will respond, if the message is a request."""
        if not isinstance(message, dict) or not isinstance(message.get("params", {}), dict | None):
            respond(_error(None, INVALID_REQUEST, "send one JSON-RPC object, whose params is an object."))
            return None
        message["params"] = message.get("params") or {}
        method, request_id = message.get("method"), message.get("id")
        if method == "notifications/cancelled":
            self._start(self._cancel(message))
        elif method and isinstance(request_id, int | str):
            self._requests[request_id] = self._start(self._answer(message, respond))
            return self._requests[request_id]
        return None  # The server keeps no session, so no other notification means anything to it.

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _answer(self, request: Message, respond: Respond) -> None:
        try:
            response = {"result": {}} if request["method"] == "ping" else await self._calls.answer(request)
        except Refused as refusal:
            response = _refusal(request, refusal)
        except Exception as error:  # Otherwise the client would wait for ever.
            response = _refusal(request, Refused(f"the shim failed ({error!r}). Run `meat-proxy status`."))
        if self._requests.pop(request["id"], None):  # A cancelled request gets no answer.
            respond(response | {"jsonrpc": "2.0", "id": request["id"]})

    async def _cancel(self, notification: Message) -> None:
        request_id = notification["params"].get("requestId")
        if isinstance(request_id, int | str) and (call := self._requests.pop(request_id, None)):
            # Said first, because a tool treats a cancellation differently from a dropped connection.
            with suppress(Refused, TimeoutError):
                await asyncio.wait_for(self._calls.pass_on(notification), CANCEL_S)
            call.cancel()


async def _write_together(calls: list[asyncio.Task[None]], responses: list[Message]) -> None:
    await asyncio.gather(*calls, return_exceptions=True)
    if responses:
        _write(responses)


def _refusal(request: Message, refusal: Refused) -> Message:
    if request["method"] == "tools/call":
        return {"result": {"content": [{"type": "text", "text": str(refusal)}], "isError": True}}
    print(refusal, file=sys.stderr)  # Some clients show only this when a server fails to start.
    return _error(request["id"], INTERNAL_ERROR, refusal.reason)


def _error(request_id: object, code: int, reason: str) -> Message:
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": str(Refused(reason))}}


def _write(message: Message | list[Message]) -> None:
    with suppress(BrokenPipeError):
        sys.stdout.buffer.write(json.dumps(message).encode() + b"\n")
        sys.stdout.buffer.flush()
