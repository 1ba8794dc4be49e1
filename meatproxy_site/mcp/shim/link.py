"""MCP's client side, for the shim and the demo."""

import json
import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from bridge.installing.entries.connection import Connection
from rooms.home import client
from rooms.home.refused import Refused

Message = dict[str, Any]


class Lost(Refused):
    """The connection broke after the request left, so it may have been carried out."""


class Link:
    def __init__(self, server: Callable[[], Connection]) -> None:
        """`server` is asked for each request, since the token may not exist yet, or may have been replaced."""
        self._server = server
        self._connection_id = secrets.token_hex(16)

    async def mcp(
        self,
        message: Message,
        headers: Mapping[str, str] | None = None,
        on_notice: Callable[[Message], None] = lambda notice: None,
    ) -> Message:
        """Send one JSON-RPC message and return its response, which for a notification is empty."""
        answers: list[Message] = []

        def on_line(line: bytes) -> None:
            if line.startswith(b"data:"):
                event = json.loads(line.removeprefix(b"data:"))
                (answers.append if "id" in event else on_notice)(event)

        with self._noticing_a_break():
            response = await self._post("/mcp", message, headers or {}, on_line)
            if not response.headers.get("content-type", "").startswith("text/event-stream"):
                return dict(json.loads(response.body or b"{}"))
            if not answers:
                raise ConnectionResetError("the stream ended without an answer")
            return answers[0]

    async def api(self, route: str, **payload: object) -> Any:
        with self._noticing_a_break():
            body = payload | {"connection": self._connection_id}
            return json.loads((await self._post(f"/api/{route}", body, {}, lambda line: None)).body)

    async def _post(
        self, path: str, body: Message, extra: Mapping[str, str], on_line: Callable[[bytes], None]
    ) -> client.Response:
        server = self._server()
        headers = {
            "accept": "application/json, text/event-stream",
            "content-type": "application/json",
            "mcp-session-id": self._connection_id,
            **server.headers,
            **extra,
        }
        response = await client.request_streamed(server.url, path, json.dumps(body).encode(), headers, on_line)
        if response.status < 400 or "json" in response.headers.get("content-type", ""):
            return response
        raise Refused(response.reason) if response.is_refusal else ConnectionResetError(f"HTTP {response.status}")

    @contextmanager
    def _noticing_a_break(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError):
            raise Lost(
                f"the connection to {self._server().url} broke before the answer came, so the call may have been "
                "carried out. Check before you call again."
            ) from None
