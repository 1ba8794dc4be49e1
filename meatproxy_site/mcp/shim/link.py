"""The one place where the shim and the demo reach a server."""

import json
import secrets
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from typing import Any

import httpx

from bridge.installing.entries.connection import Connection
from rooms.home import client, limits
from rooms.home.refused import REFUSED, Refused

Message = dict[str, Any]
# A call that waits sends progress far more often, so only a hung server is silent for this long.
SILENCE_S = limits.MAX_WAIT_S + 60
CONNECT_S = 10


class NotSent(Refused):
    """No server took the connection, so trying again is safe."""


class Lost(Refused):
    """The connection broke after the request left, so it may have been carried out."""


class Link:
    def __init__(self, server: Callable[[], Connection]) -> None:
        """`server` is asked for each request, since the token may not exist yet, or may have been replaced."""
        self._server = server
        self._connection_id = secrets.token_hex(16)
        self._http = httpx.AsyncClient(
            timeout=httpx.Timeout(SILENCE_S, connect=CONNECT_S),
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=0),
            verify=client.tls() if server().url.startswith("https:") else False,
            trust_env=False,  # A proxy must never be shown the token.
        )

    async def mcp(
        self,
        message: Message,
        headers: Mapping[str, str] | None = None,
        on_notice: Callable[[Message], None] = lambda notice: None,
    ) -> Message:
        """Send one JSON-RPC message and return its response, which for a notification is empty."""
        async with self._post("mcp", message, headers) as response:
            if not response.headers.get("content-type", "").startswith("text/event-stream"):
                return dict(json.loads(await response.aread() or b"{}"))
            async for line in response.aiter_lines():
                if line.startswith("data:"):
                    event: Message = json.loads(line.removeprefix("data:"))
                    if "id" in event:
                        return event
                    on_notice(event)
            raise httpx.ReadError("the stream ended without an answer")

    async def api(self, route: str, **payload: object) -> Any:
        async with self._post(f"api/{route}", payload | {"connection": self._connection_id}, None) as response:
            return json.loads(await response.aread())

    @asynccontextmanager
    async def _post(self, path: str, body: Message, extra: Mapping[str, str] | None) -> AsyncIterator[httpx.Response]:
        server = self._server()
        headers = {
            "accept": "application/json, text/event-stream",
            "content-type": "application/json",
            "mcp-session-id": self._connection_id,
            **server.headers,
            **(extra or {}),
        }
        url = f"{server.url}/{path}"
        try:
            async with self._http.stream("POST", url, content=json.dumps(body), headers=headers) as response:
                if response.is_error and "json" not in response.headers.get("content-type", ""):
                    await response.aread()
                    if not response.text.startswith(REFUSED):  # From a proxy, whose server is away.
                        raise httpx.ReadError(f"HTTP {response.status_code}")
                    raise Refused(response.text.strip().removeprefix(REFUSED)[:4000])
                yield response
        except (httpx.ConnectError, httpx.ConnectTimeout):
            raise NotSent(f"the server at {server.url} did not answer. Run `meat-proxy status`.") from None
        except (httpx.RequestError, json.JSONDecodeError):
            raise Lost(
                f"the connection to {server.url} broke before the answer came, so the call may have been carried out. "
                "Check before you call again."
            ) from None
