"""A lean MCP client, so that the figures are the server's and not the client's."""

import asyncio
import json
import socket
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from itertools import count

from tests.support.isolation import ROOT, free_port
from tests.support.servers import Server, Unprepared
from tests.support.waiting import wait_until

# Long enough for a wait to reach the server and park, before the send that ends it.
SETTLE_S = 0.03
_homes = count()


class Connection:
    """One kept-alive HTTP connection."""

    def __init__(self, port, token=""):
        self.port, self.token, self.streams = port, token, None
        self.ids = count()

    async def request(self, method, path, body=b"", headers=""):
        self.streams = self.streams or await asyncio.open_connection("127.0.0.1", self.port, limit=2**22)
        reader, writer = self.streams
        head = f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1:{self.port}\r\nAuthorization: Bearer {self.token}\r\n"
        writer.write(f"{head}{headers}Content-Length: {len(body)}\r\n\r\n".encode() + body)
        head = (await reader.readuntil(b"\r\n\r\n")).lower()
        if b"content-length: " in head:
            answer = await reader.readexactly(int(head.partition(b"content-length: ")[2].partition(b"\r")[0]))
        else:
            answer = b""
            while chunk := (await reader.readexactly(int(await reader.readline(), 16) + 2))[:-2]:
                answer += chunk
        assert head[9:12] == b"200", (head, answer)
        return answer

    async def rpc(self, method, **params):
        body = json.dumps({"jsonrpc": "2.0", "id": next(self.ids), "method": method, "params": params}).encode()
        headers = "Accept: application/json, text/event-stream\r\nContent-Type: application/json\r\n"
        answer = await self.request("POST", "/mcp", body, headers)
        return json.loads(answer if answer.startswith(b"{") else answer.rpartition(b"\ndata: ")[2])["result"]

    async def call(self, tool, **arguments):
        result = await self.rpc("tools/call", name=tool, arguments=arguments)
        assert not result["isError"], result
        return result["content"][0]["text"]

    def close(self):
        if self.streams:
            self.streams[1].close()


def product(**settings):
    """A server whose limits are checked on every send, but too high to be reached."""
    return Unprepared(ROOT / f"bench{next(_homes)}", **{"max_turns": 10**9, "max_per_hour": 10**9, **settings})


def connect(server):
    return Connection(server.port, server.key()) if isinstance(server, Server) else Connection(server)


@contextmanager
def baseline():
    """Yields the port of the bare-SDK server."""
    port = free_port()
    argv = [sys.executable, "-m", "tests.bench.baseline", "--port", str(port), "--db", ROOT / f"baseline{port}.db"]
    with subprocess.Popen(argv) as process:
        try:
            wait_until(lambda: _answers(port), "the baseline server")
            yield port
        finally:
            process.kill()


def _answers(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


async def timed(work):
    start = time.perf_counter()
    await work
    return time.perf_counter() - start


def p50(seconds):
    return statistics.median(seconds) * 1000


def p99(seconds):
    return statistics.quantiles(seconds, n=100)[98] * 1000
