"""The hook of a machine that uses another's server. It adds TLS, and looks at this machine's files when asked to.

`meat-proxy install --server` copies this file into the home as `hook.py`, so the clients' settings stay the same.
"""

import os
import site
import sys

if __name__ == "__main__":
    site.main()  # The command has -S, but this program needs the installed package.
    os.environ["MEATPROXY_HOME"] = __file__.removesuffix("hook.py") or "."

import json
import threading
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPSConnection
from pathlib import Path

from bridge import hook
from rooms.home import client, credentials
from rooms.home.config import config

# TLS and the package take longer to load than the local hook does.
PATIENCE = hook.PATIENCE - 0.2


def post(home: str, route: str, body: bytes, patience: float) -> tuple[int, bytes]:
    """On a thread, because no socket timeout covers looking up a name."""
    if not (config().home / credentials.MACHINE_TOKEN).exists():
        raise FileNotFoundError("uninstalled")
    patience -= hook.PATIENCE - PATIENCE
    answers: list[tuple[int, bytes]] = []

    def converse() -> None:
        with suppress(Exception), closing(_connect(patience)) as connection:
            status, verdict = _exchange(connection, route, body)
            if status == hook.INSPECT:
                status, verdict = _exchange(connection, route, _findings(route, body, json.loads(verdict)) + body)
            answers.append((status, verdict))

    thread = threading.Thread(target=converse, daemon=True)
    thread.start()
    thread.join(patience)
    if not answers:
        raise ValueError("no verdict")
    return answers[0]


def _connect(patience: float) -> HTTPConnection:
    if config().url.startswith("https:"):
        return HTTPSConnection(*config().address, timeout=patience, context=client.tls())
    return HTTPConnection(*config().address, timeout=patience)


def _exchange(connection: HTTPConnection, route: str, body: bytes) -> tuple[int, bytes]:
    connection.request("POST", f"/hooks/{route}", body, {"Authorization": f"Bearer {credentials.for_agents()}"})
    response = connection.getresponse()
    verdict = response.read()
    if response.status == 401:  # Revoked, so a parked hook has no reason to try again.
        return response.status, b""
    if response.getheader("meat-proxy-verdict") != str(len(verdict)):
        raise ValueError("not a whole verdict")
    return response.status, verdict


def _findings(route: str, body: bytes, claimed: list[str]) -> bytes:
    from bridge.hooks import payloads
    from claims import inspection

    call = payloads.parse(route.partition("/")[0], "", body).tool_call
    findings = inspection.inspect(call, list(map(Path, claimed))) if call else inspection.Findings()
    return f"{payloads.FINDINGS}={json.dumps(vars(findings))}\0".encode()


if __name__ == "__main__":
    sys.exit(hook.main(os.environ["MEATPROXY_HOME"], sys.argv[1:], post))
