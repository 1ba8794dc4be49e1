"""A client for Codex's app-server: the shared daemon that holds the open chats, or a private one.

async with daemon() as codex:
    thread = await codex.request("thread/read", threadId=chat_id)
"""

import asyncio
import itertools
import json
import subprocess
import sys
import uuid
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from websockets.asyncio.client import unix_connect
from websockets.exceptions import InvalidHandshake, WebSocketException

from bridge.clients.codex.folders import control_socket
from bridge.clients.shared.programs import client_environment, find_program, own_socket
from rooms.home.processes import terminate_launched
from rooms.home.refused import Refused

Json = dict[str, Any]

# Most calls take milliseconds. Opening a chat also starts its MCP servers.
REQUEST_TIMEOUT_S = 30
# A generated image travels inside one message.
MESSAGE_BYTES = 64 * 2**20
# Every connection is sent events, read or not. Past this many the oldest are dropped.
UNREAD_EVENTS = 1000
EXIT_TIMEOUT_S = 5
# Every error has one code. Only these words tell a call that Codex cannot parse from one that it declines.
NOT_UNDERSTOOD = ("unknown variant", "missing field", "unknown field", "invalid type", "requires experimentalApi")


class NoDaemon(Refused):
    """Nothing listens on the control socket. Nothing was sent."""


class ProtocolChanged(Refused):
    """This Codex does not speak as the tested one did."""

    def __init__(self, detail: object) -> None:
        super().__init__(f"Codex's app-server has changed ({str(detail)[:200]}). Update Meat Proxy and Codex.")


class Declined(Refused):
    """Codex understood the call and said no."""


class NoAnswer(Refused):
    """The connection ended or timed out. The call may or may not have taken effect, so do not repeat it."""


class Event(NamedTuple):
    """A notification or, with an id, a request of the server's that `respond` can answer."""

    method: str
    params: Json
    id: int | str | None


class AppServer:
    def __init__(self, send: Callable[[str], Awaitable[None]]) -> None:
        self._send_text = send
        self._ids = itertools.count(1)
        self._answers: dict[int, asyncio.Future[Json | None]] = {}
        self._events: asyncio.Queue[Event | None] = asyncio.Queue()
        self._ended: Refused | None = None

    async def request(self, method: str, /, **params: Any) -> Json:
        number = next(self._ids)
        answered = self._answers[number] = asyncio.get_running_loop().create_future()
        try:
            async with asyncio.timeout(REQUEST_TIMEOUT_S):
                await self._send({"id": number, "method": method, "params": params})
                answer = await answered
        except TimeoutError:
            raise NoAnswer(f"Codex did not answer {method} within {REQUEST_TIMEOUT_S} s.") from None
        finally:
            del self._answers[number]
        if answer is None:
            assert self._ended
            raise self._ended
        match answer:
            case {"result": dict(result)}:
                return result
            case {"error": {"message": str(message)}} if not any(words in message for words in NOT_UNDERSTOOD):
                raise Declined(f"Codex says: {message}")
        raise ProtocolChanged(f"{method}: {answer.get('error', answer)}")

    async def respond(self, request: Event, result: Json) -> None:
        await self._send({"id": request.id, "result": result})

    async def decline(self, request: Event, reason: str) -> None:
        await self._send({"id": request.id, "error": {"code": -32000, "message": reason}})

    async def events(self) -> AsyncIterator[Event]:
        """What the server has sent since the connection opened, until it closes. For one reader at a time."""
        while event := await self._events.get():
            yield event
        self._events.put_nowait(None)

    async def _send(self, message: Json) -> None:
        if self._ended:
            raise self._ended
        try:
            await self._send_text(json.dumps(message))
        except (OSError, WebSocketException) as error:
            raise NoAnswer(f"the connection to Codex broke: {error}.") from None

    async def _listen(self, messages: AsyncIterable[str | bytes]) -> None:
        try:
            with suppress(OSError, WebSocketException):
                async for text in messages:
                    self._route(json.loads(text))
        except ValueError as error:
            self._ended = ProtocolChanged(error)
        self._ended = self._ended or NoAnswer("Codex closed the connection before it answered.")
        self._events.put_nowait(None)
        for answered in self._answers.values():
            if not answered.done():
                answered.set_result(None)

    def _route(self, message: Any) -> None:
        match message:
            case {"method": str(method)}:
                if self._events.qsize() >= UNREAD_EVENTS:
                    self._events.get_nowait()
                self._events.put_nowait(Event(method, message.get("params") or {}, message.get("id")))
            case {"id": int(number)} if number in self._answers and not self._answers[number].done():
                self._answers[number].set_result(message)


@asynccontextmanager
async def _conversation(
    send: Callable[[str], Awaitable[None]], messages: AsyncIterable[str | bytes], experimental: bool = False
) -> AsyncIterator[AppServer]:
    server = AppServer(send)
    listening = asyncio.create_task(server._listen(messages))
    try:
        client = {"name": "meat_proxy", "version": version("meat-proxy")}
        await server.request("initialize", clientInfo=client, capabilities={"experimentalApi": experimental})
        await server._send({"method": "initialized"})
        yield server
    finally:
        listening.cancel()


@asynccontextmanager
async def daemon() -> AsyncIterator[AppServer]:
    """Connect to the shared app-server, in which `codex` runs its chats. It is never started from here."""
    try:
        socket = await unix_connect(
            str(own_socket(control_socket())),
            compression=None,
            max_size=MESSAGE_BYTES,
            open_timeout=REQUEST_TIMEOUT_S,
            close_timeout=1,
            ping_interval=None,
        )
    except InvalidHandshake as error:
        raise ProtocolChanged(error) from None
    except OSError as error:
        raise NoDaemon(f"Codex's app-server cannot be reached ({error}). Open `codex` to start it.") from None
    async with socket, _conversation(socket.send, socket) as server:
        yield server


@asynccontextmanager
async def private(*, experimental: bool = False) -> AsyncIterator[AppServer]:
    """Run an app-server for the length of the block. It sees the settings and the saved chats, but no open one."""
    process = await asyncio.create_subprocess_exec(
        find_program("codex"), "app-server", cwd=Path.home(), env=client_environment(),
        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, limit=MESSAGE_BYTES,
    )  # fmt: skip
    assert process.stdin
    assert process.stdout
    stdin = process.stdin

    async def send(text: str) -> None:
        stdin.write(f"{text}\n".encode())
        await stdin.drain()

    try:
        async with _conversation(send, process.stdout, experimental) as server:
            yield server
    finally:
        stdin.close()
        try:
            await asyncio.wait_for(process.wait(), EXIT_TIMEOUT_S)
        except TimeoutError:
            terminate_launched(process.pid)


async def loaded_threads(server: AppServer) -> list[str]:
    """The ids of every thread that this server holds, subagents included."""
    found: list[str] = []
    cursor = None
    while True:
        page = await server.request("thread/loaded/list", cursor=cursor)
        if not isinstance(page.get("data"), list):
            raise ProtocolChanged(f"thread/loaded/list: {page}")
        found += page["data"]
        if not (cursor := page.get("nextCursor")):
            return found


async def thread_status(server: AppServer, thread_id: str) -> tuple[str, list[str]]:
    """`idle`, `active`, `notLoaded` or `systemError`, with flags such as `waitingOnApproval`."""
    match await server.request("thread/read", threadId=thread_id):
        case {"thread": {"status": {"type": str(kind)} as status}}:
            return kind, status.get("activeFlags") or []
        case other:
            raise ProtocolChanged(f"thread/read: {other}")


async def queue_message(thread_id: str, text: str) -> None:
    """The one way into a chat that another process holds: a user turn of its own, after the running one.

    Success says nothing about the chat being open: a closed one runs the message when it is next resumed.
    `codex queue` does the same, but takes the text on its command line, where other users can read it.
    """
    if sys.platform == "win32":  # The server's event loop cannot start a program there.
        from rooms.home import win32

        await asyncio.to_thread(win32.run_with_subprocesses, _queue_message(thread_id, text))
    else:
        await _queue_message(thread_id, text)


async def _queue_message(thread_id: str, text: str) -> None:
    async with private(experimental=True) as codex:
        await codex.request(
            "thread/queue/add",
            threadId=thread_id,
            clientUserMessageId=str(uuid.uuid4()),
            input=[{"type": "text", "text": text}],
        )
