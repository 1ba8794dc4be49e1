"""Calls to the server's private API, for shell verbs and workers.

It speaks HTTP/1.0 on a plain socket because importing http.client would take half of a shell verb's 100 ms.
"""

import json
import socket
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from rooms.home import credentials
from rooms.home.config import config
from rooms.home.refused import REFUSED, Refused

if TYPE_CHECKING:
    from ssl import SSLContext


class Unreachable(Refused):
    """The server gave no answer. The OSError behind it is the cause."""


def call(route: str, payload: Mapping[str, Any] | None = None, *, token: str = "", timeout: float = 30) -> Any:
    """POST JSON to /api/<route> and return the JSON answer. The server's refusal is raised as Refused."""
    headers = f"Authorization: Bearer {token or credentials.for_agents()}\r\nContent-Type: application/json\r\n"
    status, body = _exchange("POST", f"/api/{route}", headers, json.dumps(payload or {}).encode(), timeout)
    if status != 200 and config().server_url and not body.startswith(REFUSED.encode()):
        raise Unreachable(f"{config().url} answered with HTTP {status}. Check the URL, and that the server is running.")
    if status != 200:
        raise Refused(body.decode(errors="replace").strip().removeprefix(REFUSED)[:4000])
    return json.loads(body)


def health(timeout: float = 2) -> dict[str, Any] | None:
    """What /healthz says, or None unless it is a Meat Proxy server that answers."""
    try:
        answer = json.loads(_exchange("GET", "/healthz", "", b"", timeout)[1])
    except (Unreachable, ValueError):
        return None
    return answer if isinstance(answer, dict) and answer.get("name") == "meat-proxy" else None


def tls() -> "SSLContext":
    import ssl

    try:
        return ssl.create_default_context(cafile=config().server_ca or None)
    except OSError as error:
        raise Refused(f"{config().server_ca} is no PEM file ({error.strerror}). Correct MEATPROXY_SERVER_CA.") from None


def _connect(timeout: float) -> socket.socket:
    host, port = config().address
    connection = socket.create_connection((host.encode(), port), timeout)  # type: ignore[arg-type]  # Text loads IDNA.
    return tls().wrap_socket(connection, server_hostname=host) if config().url.startswith("https:") else connection


def _exchange(method: str, path: str, headers: str, body: bytes, timeout: float) -> tuple[int, bytes]:
    host = config().url.partition("://")[2]
    request = f"{method} {path} HTTP/1.0\r\nHost: {host}\r\n{headers}Content-Length: {len(body)}\r\n\r\n"
    try:
        with _connect(timeout) as connection:
            connection.sendall(request.encode() + body)
            head, _, answer = connection.makefile("rb").read().partition(b"\r\n\r\n")
        if not (head.startswith(b"HTTP/1.") and head[9:12].isdigit()):
            raise ConnectionResetError("the connection closed without an answer")
    except OSError as error:
        remedy = "Start it with `meat-proxy serve`, or run `meat-proxy status`."
        if config().server_url:
            remedy = "Check the URL and the network. For a private certificate, set MEATPROXY_SERVER_CA."
        raise Unreachable(
            f"the server at {config().url} did not answer ({error.strerror or error}). {remedy}"
        ) from error
    return int(head[9:12]), answer
