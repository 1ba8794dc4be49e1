"""One request on its way through the shim: completed, sent, and carried over a restart of the server."""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar
from urllib.parse import urlencode

from bridge.clients.contract import McpCall, table_in
from bridge.clients.registry import chat_variables, origin_of
from bridge.installing.entries.connection import NO_TOKEN_YET, connection
from meatproxy_site.mcp.shim import CALLER_HEADER, LOCATED_META
from meatproxy_site.mcp.shim.identity import Identity
from meatproxy_site.mcp.shim.link import Link, Lost, Message
from rooms.home import limits, starting
from rooms.home.client import NotSent
from rooms.home.config import config
from rooms.home.refused import Refused
from rooms.repositories import locators

T = TypeVar("T")
# A server that dies three times under one call may be dying of it.
ATTEMPTS = 3
# Whoever stopped the server, such as `meat-proxy install`, gets this long to start the next one.
RESTART_S = 2
# A client may hold its start until the handshake is over, and allow that as long as a `wait`.
HANDSHAKE_S = 10
INSTRUCTION = "- Here `me` and `room` may be left out: you then go by a handle of your own, in this repository's room."


class Calls:
    def __init__(self, identity: Identity, room: str, notify: Callable[[Message], None]) -> None:
        self._identity, self._room, self._notify = identity, room, notify
        self._link = Link(connection)
        self._starting = asyncio.Lock()

    async def answer(self, request: Message) -> Message:
        params = request["params"]
        if request["method"] == "tools/call":
            return await self._call_tool(request)
        if request["method"] == "initialize" and isinstance(client := params.get("clientInfo"), dict):
            self._identity.learn_client(str(client.get("name", "")))
        response = await self._with_retries(lambda: self._promptly(request))
        result = response.get("result", {})
        if "instructions" in result:
            result["instructions"] = f"{result['instructions'].rstrip()}\n{INSTRUCTION}"
        return response

    async def pass_on(self, notification: Message) -> None:
        await self._link.mcp(notification)

    async def _promptly(self, request: Message) -> Message:
        try:
            return await asyncio.wait_for(self._link.mcp(request), HANDSHAKE_S)
        except TimeoutError:
            raise Refused(f"the server has not answered in {HANDSHAKE_S} s. Run `meat-proxy status`.") from None

    async def _call_tool(self, request: Message) -> Message:
        params, began = request["params"], time.monotonic()
        tool, arguments = params.get("name"), params.get("arguments") or {}
        if not isinstance(arguments, dict):  # The server says what is wrong with them.
            return await self._with_retries(lambda: self._link.mcp(request))
        if connection().token == NO_TOKEN_YET:  # A client may skip the handshake, and the credential needs the token.
            await self._start_server()
        if config().server_url:
            with_room = arguments | {"room": arguments.get("room") or self._room}
            located = locators.locate_for_server(with_room, self._identity.folder)
            params["_meta"] = {**table_in(params, "_meta"), LOCATED_META: located}
        # Taken now, while the arguments are still those that the client's hook saw.
        found = origin_of(McpCall(str(tool), arguments, table_in(params, "_meta"), ""))
        facts = self._identity.facts | ({"likeness": found[1].likeness} if found and found[1].likeness else {})
        headers = {CALLER_HEADER: urlencode(facts, errors="replace")}
        filled = await self._with_retries(lambda: self._fill_in(params, arguments, headers[CALLER_HEADER]))
        repeatable = bool(filled.get("repeatable"))
        params["arguments"] = arguments = arguments | filled["arguments"]
        if tool == "send" and not arguments.get("key"):
            arguments["key"] = secrets.token_hex(16)
        timeout = arguments.get("timeout", limits.DEFAULT_WAIT_S if tool in ("send", "wait") else None)

        def progress(notice: Message) -> None:
            # It must only grow, and a restarted server counts from zero.
            notice["params"]["progress"] = round(time.monotonic() - began, 3)
            self._notify(notice)

        async def call() -> Message:
            try:
                return await self._link.mcp(request, headers, progress)
            except (NotSent, Lost):
                if isinstance(timeout, int | float) and 0 < timeout <= limits.MAX_WAIT_S and repeatable:
                    arguments["timeout"] = max(0, timeout - (time.monotonic() - began) - RESTART_S)
                raise

        return await self._with_retries(call, repeatable=repeatable)

    async def _fill_in(self, params: Message, arguments: Message, caller: str) -> Any:
        given = {} if arguments.get("room") in (None, "") else {"room": arguments["room"]}
        meta = table_in(params, "_meta")
        return await self._link.api(
            "shim/fill-in", tool=str(params.get("name")), given=given, own_room=self._room, caller=caller, meta=meta
        )

    async def _with_retries(self, attempt: Callable[[], Awaitable[T]], *, repeatable: bool = True) -> T:
        for _ in range(ATTEMPTS - 1):
            try:
                return await attempt()
            except NotSent:
                pass
            except Lost:
                if not repeatable:
                    raise
                await asyncio.sleep(RESTART_S)
            await self._start_server()
        return await attempt()

    async def _start_server(self) -> None:
        async with self._starting:
            await asyncio.to_thread(starting.ensure_server, chat_variables())
