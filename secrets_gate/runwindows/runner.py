"""The window worker. It takes requests and gives each to an attendant process, so it never holds a value itself."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import Any

from rooms.home import client, credentials, interpreter
from rooms.home.refused import Refused
from secrets_gate import windows
from secrets_gate.runwindows.processes import unwind_on_signals

TAKE_S = 60  # One wait for work. A worker that the server started leaves after a whole one without any.
RETRY_S = 0.5
REPORT_S = 60  # A result is offered for this long to a server that is restarting.


def call(route: str, **arguments: object) -> Any:
    return client.call(
        f"windows/{route}", arguments, token=credentials.read(credentials.HUMAN_TOKEN), timeout=TAKE_S + 30
    )


def report(route: str, patience: float = REPORT_S, **arguments: object) -> None:
    deadline = time.monotonic() + patience
    while True:
        try:
            call(route, **arguments)
            return
        except Refused as refusal:
            if time.monotonic() >= deadline:
                print(f"A result was not delivered. {refusal}", file=sys.stderr)
                return
        time.sleep(RETRY_S)


def serve(*, by_hand: bool) -> None:
    unwind_on_signals()
    server = os.getppid()
    if by_hand:
        if obstacles := windows.obstacles(os.environ):
            raise Refused(f"no window can open here ({obstacles}). Run it inside tmux or a graphical session.")
        client.call("server")  # Says so at once if it is down. Later, we wait for it to come back.
        print("Windows will open here. Ctrl+C stops it.", flush=True)
    attendants: list[threading.Thread] = []
    while by_hand or os.getppid() == server:
        attendants = [attendant for attendant in attendants if attendant.is_alive()]
        try:
            request = call("take", by_hand=by_hand, timeout=TAKE_S)
        except Refused:
            time.sleep(RETRY_S)
            continue
        if request:
            attendants.append(threading.Thread(target=_attend, args=[request | {"by_hand": by_hand}], daemon=True))
            attendants[-1].start()
        elif not by_hand and not attendants:
            return
    for attendant in attendants:  # The server was killed, but what the human approved runs to its end.
        attendant.join()


def _attend(request: dict[str, Any]) -> None:
    # Its input stays open while we live. The end of that tells it to stop, however we die.
    with subprocess.Popen(
        interpreter.running("secrets_gate.runwindows.attendant"), bufsize=0, stdin=subprocess.PIPE
    ) as process:
        assert process.stdin
        with suppress(BrokenPipeError):
            process.stdin.write(json.dumps(request).encode() + b"\n")
        if process.wait():
            report("lost", id=request["id"])
