"""The HTTP client of every program that calls the server: shell verbs, runners, the shim and another machine's hook.

It speaks HTTP/1.0 on a plain socket because importing http.client would take half of a shell verb's 100 ms.
So an answer is never chunked, and ends when the connection does. No proxy variable is read: none may see the token.
"""

import json
import socket
from collections.abc import Callable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from rooms.home import credentials, limits
from rooms.home.config import address_of, config
from rooms.home.refused import REFUSED, Refused

if TYPE_CHECKING:
    from ssl import SSLContext

CONNECT_S = 10
# How long one of a name's addresses may hang before the next is tried as well, as RFC 8305 advises.
NEXT_ADDRESS_S = 0.25
# A call that waits sends progress far more often, so only a hung server is silent for this long.
SILENCE_S = limits.MAX_WAIT_S + 60
# A JSON answer is one line. This is many times the largest.
LINE_BYTES = 16 * 1024 * 1024
# No refusal of ours is longer. Another program's error page may be.
REASON_LENGTH = 4000


class Unreachable(Refused):
    """The server gave no answer. The OSError behind it is the cause."""


class NotSent(Unreachable):
    """No server took the connection, so trying again is safe."""


class Response(NamedTuple):
    status: int
    # The names are in lower case.
    headers: dict[str, str]
    body: bytes

    @property
    def is_refusal(self) -> bool:
        """Any other error is from a proxy, whose server is away."""
        return self.body.startswith(REFUSED.encode())

    @property
    def reason(self) -> str:
        return self.body.decode(errors="replace").strip().removeprefix(REFUSED)[:REASON_LENGTH]


def call(route: str, payload: Mapping[str, Any] | None = None, *, token: str = "", timeout: float = 30) -> Any:
    """POST JSON to /api/<route> and return the JSON answer. The server's refusal is raised as Refused."""
    headers = bearer(token) | {"Content-Type": "application/json"}
    response = request(f"/api/{route}", json.dumps(payload or {}).encode(), headers, timeout)
    if response.status == 200:
        return json.loads(response.body)
    if config().server_url and not response.is_refusal:
        remedy = "Check the URL, and that the server is running."
        raise Unreachable(f"{config().url} answered with HTTP {response.status}. {remedy}")
    raise Refused(response.reason)


def health(timeout: float = 2) -> dict[str, Any] | None:
    """What /healthz says, or None unless it is a Meat Proxy server that answers."""
    try:
        answer = json.loads(request("/healthz", None, {}, timeout).body)
    except (Unreachable, ValueError):
        return None
    return answer if isinstance(answer, dict) and answer.get("name") == "meat-proxy" else None


def bearer(token: str = "") -> dict[str, str]:
    return {"Authorization": f"Bearer {token or credentials.for_agents()}"}


def request(path: str, body: bytes | None, headers: Mapping[str, str], timeout: float) -> Response:
    """A POST, or without a body a GET. The timeout is for each step, such as connecting or one read."""
    url, (host, port) = config().url, config().address
    try:
        connection = socket.create_connection((host.encode(), port), timeout)  # type: ignore[arg-type]  # Text loads IDNA.
        with tls().wrap_socket(connection, server_hostname=host) if url.startswith("https:") else connection as opened:
            opened.sendall(_encoded(url, path, body, headers))
            return _decoded(opened.makefile("rb").read())
    except OSError as error:
        remedy = "Start it with `meat-proxy serve`, or run `meat-proxy status`."
        if config().server_url:
            remedy = "Check the URL and the network. For a private certificate, set MEATPROXY_SERVER_CA."
        raise Unreachable(f"the server at {url} did not answer ({error.strerror or error}). {remedy}") from error


async def request_streamed(
    url: str, path: str, body: bytes, headers: Mapping[str, str], on_line: Callable[[bytes], None]
) -> Response:
    """A POST that hangs up when it is cancelled. `on_line` gets each line as it comes. A break raises OSError."""
    import asyncio

    context = tls() if url.startswith("https:") else None
    try:
        async with asyncio.timeout(CONNECT_S):
            reader, writer = await asyncio.open_connection(
                *address_of(url), ssl=context, limit=LINE_BYTES, happy_eyeballs_delay=NEXT_ADDRESS_S
            )
    except OSError as error:
        raise NotSent(f"the server at {url} did not answer. Run `meat-proxy status`.") from error
    try:
        writer.write(_encoded(url, path, body, headers))
        answer = bytearray()
        while True:
            async with asyncio.timeout(SILENCE_S):
                line = await reader.readline()
            if not line:
                return _decoded(bytes(answer))
            answer += line
            on_line(line)
    finally:
        writer.transport.abort()


def tls() -> "SSLContext":
    return _trusting(config().server_ca)


@cache
def _trusting(certificates: str) -> "SSLContext":
    import ssl

    try:
        return ssl.create_default_context(cafile=certificates or None)
    except OSError as error:
        raise Refused(f"{certificates} is no PEM file ({error.strerror}). Correct MEATPROXY_SERVER_CA.") from None


def _encoded(url: str, path: str, body: bytes | None, headers: Mapping[str, str]) -> bytes:
    fields = {"Host": url.partition("://")[2], **headers, "Content-Length": len(body or b"")}
    lines = [f"{'GET' if body is None else 'POST'} {path} HTTP/1.0", *(f"{name}: {fields[name]}" for name in fields)]
    return "\r\n".join([*lines, "", ""]).encode() + (body or b"")


def _decoded(answer: bytes) -> Response:
    head, blank_line, body = answer.partition(b"\r\n\r\n")
    fields = (line.partition(":") for line in head.decode("latin-1").split("\r\n")[1:])
    headers = {name.lower(): value.strip() for name, _, value in fields}
    is_whole = blank_line and headers.get("content-length") in (None, str(len(body)))
    if not (head.startswith(b"HTTP/1.") and head[9:12].isdigit() and is_whole):
        raise ConnectionResetError("the connection closed without an answer")
    return Response(int(head[9:12]), headers, body)
