"""Calls to the server's private API, for shell verbs and workers.

It speaks HTTP/1.0 on a plain socket because importing http.client would take half of a shell verb's 100 ms.
"""

import json
import socket
from collections.abc import Mapping
from typing import Any

from rooms.home import credentials
from rooms.home.config import config
from rooms.refused import Refused


class Unreachable(Refused):
    """The server gave no answer. The OSError behind it is the cause."""


def call(
    route: str,
    payload: Mapping[str, Any] | None = None,
    *,
    credential: str = credentials.AGENT_TOKEN,
    timeout: float = 30,
) -> Any:
    """POST JSON to /api/<route> and return the JSON answer. The server's refusal is raised as Refused."""
    headers = f"Authorization: Bearer {credentials.read(credential)}\r\nContent-Type: application/json\r\n"
    status, body = _exchange("POST", f"/api/{route}", headers, json.dumps(payload or {}).encode(), timeout)
    if status != 200:
        raise Refused(body.decode(errors="replace").strip().removeprefix("Refused: ")[:4000])
    return json.loads(body)


def health(timeout: float = 2) -> dict[str, Any] | None:
    """What /healthz says, or None unless it is a Meat Proxy server that answers."""
    try:
        answer = json.loads(_exchange("GET", "/healthz", "", b"", timeout)[1])
    except (Unreachable, ValueError):
        return None
    return answer if isinstance(answer, dict) and answer.get("name") == "meat-proxy" else None


def _exchange(method: str, path: str, headers: str, body: bytes, timeout: float) -> tuple[int, bytes]:
    port = config().port
    request = f"{method} {path} HTTP/1.0\r\nHost: 127.0.0.1:{port}\r\n{headers}Content-Length: {len(body)}\r\n\r\n"
    try:
        with socket.socket() as connection:
            connection.settimeout(timeout)
            connection.connect(("127.0.0.1", port))
            connection.sendall(request.encode() + body)
            head, _, answer = connection.makefile("rb").read().partition(b"\r\n\r\n")
        if not (head.startswith(b"HTTP/1.") and head[9:12].isdigit()):
            raise ConnectionResetError("the connection closed without an answer")
    except OSError as error:
        raise Unreachable(
            f"the server at {config().url} did not answer ({error.strerror or error}). "
            "Start it with `meat-proxy serve`, or run `meat-proxy status`."
        ) from error
    return int(head[9:12]), answer
