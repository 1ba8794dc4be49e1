"""Takes requests and gives each to an attendant process, so it never holds a value itself."""

import json
import os
import subprocess
from contextlib import suppress
from functools import partial
from typing import Any

from rooms.home import client, interpreter
from rooms.home.refused import Refused
from rooms.home.runner import Report, Runner, in_background
from secrets_gate import windows
from secrets_gate.runwindows import VERB


def serve(*, by_hand: bool) -> None:
    if by_hand:
        if obstacles := windows.obstacles(os.environ):
            raise Refused(f"no window can open here ({obstacles}). Run it inside tmux or a graphical session.")
        client.call("server")  # Says so at once if it is down. Later, we wait for it to come back.
        print("Windows will open here. Ctrl+C stops it.", flush=True)
    Runner(VERB, partial(_attend, by_hand), by_hand=by_hand, outlives_server=False).run()


async def _attend(by_hand: bool, order: dict[str, Any], report: Report) -> None:
    # In a session of its own, Ctrl+Z in the runner's terminal cannot freeze it with a window open.
    attendant = subprocess.Popen(
        interpreter.running("secrets_gate.runwindows.attendant"),
        bufsize=0,
        stdin=subprocess.PIPE,
        start_new_session=True,
    )
    assert attendant.stdin
    with attendant.stdin:  # The end of its input tells it to stop, however we die.
        with suppress(BrokenPipeError):
            attendant.stdin.write(json.dumps(order | {"by_hand": by_hand, "pid": os.getpid()}).encode() + b"\n")
        if await in_background(attendant.wait):
            await report("fail")
