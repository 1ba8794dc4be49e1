"""The hook of a machine that uses another's server. It adds TLS, and looks at this machine's files when asked to.

The stub that `meat-proxy install --server` leaves in the home as `hook.py` calls `main`, so that name must stay.
"""

import json
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from bridge import hook
from bridge.clients import registry
from rooms.home import client, credentials
from rooms.home.config import config

# TLS and the package take longer to load than the local hook does.
PATIENCE = hook.PATIENCE - 0.2
# Once the server has answered, the call is no longer allowed for taking long. Past this, the server denies it.
INSPECTING_S = 3

T = TypeVar("T")


def main(arguments: list[str]) -> int:
    return hook.main(str(config().home), arguments, post, registry.hook_variables())


def post(home: str, route: str, body: bytes, patience: float) -> tuple[int, bytes]:
    if not (config().home / credentials.MACHINE_TOKEN).exists():
        raise FileNotFoundError("uninstalled")
    patience -= hook.PATIENCE - PATIENCE
    answer = _within(patience, lambda: _verdict(route, body, patience))
    if answer and answer[0] == hook.INSPECT:
        findings = _findings(route, body, json.loads(answer[1]))
        answer = _within(patience, lambda: _verdict(route, findings + body, patience))
    if not answer:
        raise ValueError("no verdict")
    return answer


def _within(seconds: float, work: Callable[[], T]) -> T | None:
    """None if it fails or takes longer. On a thread, because no timeout covers looking up a name or reading a disk."""
    results: list[T] = []

    def run() -> None:
        with suppress(Exception):
            results.append(work())

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(seconds)
    return next(iter(results), None)


def _verdict(route: str, body: bytes, patience: float) -> tuple[int, bytes]:
    status, headers, verdict = client.request(f"/hooks/{route}", body, client.bearer(), patience)
    if status == 401:  # Revoked, so a parked hook has no reason to try again.
        return status, b""
    if headers.get("meat-proxy-verdict") != str(len(verdict)):
        raise ValueError("not a whole verdict")
    return status, verdict


def _findings(route: str, body: bytes, claimed: list[str]) -> bytes:
    from bridge.hooks import payloads
    from claims.guard import inspection

    client_name, _, argument = route.partition("?")[0].partition("/")

    def look() -> str:
        call = payloads.parse(client_name, argument, body).tool_call
        return json.dumps(vars(inspection.inspect(call, list(map(Path, claimed))) if call else inspection.Findings()))

    return f"{payloads.FINDINGS}={_within(INSPECTING_S, look) or 'null'}\0".encode()
