"""The runners' processes as the server knows them: which are asking for jobs, and starting and stopping its own."""

import os
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from rooms.home import interpreter
from rooms.home.config import config

LOG = "workers.log"
# Runners write only their faults there, so a log of this size is a long history.
LOG_BYTES = 2_000_000
BETWEEN_CALLS_S = 2  # A runner that has just been answered is back within this.

_running: dict[str, subprocess.Popen[bytes]] = {}
_outliving: set[str] = set()
_asking: Counter[tuple[str, bool]] = Counter()
_by_hand_until: dict[str, float] = {}


@contextmanager
def asking(verb: str, by_hand: bool) -> Iterator[None]:
    """Around a runner's wait for jobs. One that hangs up is not expected back."""
    _asking[verb, by_hand] += 1
    try:
        yield
        if by_hand:
            _by_hand_until[verb] = time.monotonic() + BETWEEN_CALLS_S
    finally:
        _asking[verb, by_hand] -= 1


def is_run_by_hand(verb: str) -> bool:
    """A person's runner has their screen and their variables, so the server's own gets no jobs meanwhile."""
    return _asking[verb, True] > 0 or time.monotonic() < _by_hand_until.get(verb, 0)


def ensure_running(verb: str, *, outlives_server: bool) -> None:
    """Start a runner, unless one is asking for jobs or the one that this server last started is still alive."""
    if is_run_by_hand(verb) or _asking[verb, False] or (verb in _running and _running[verb].poll() is None):
        return
    if outlives_server:
        _outliving.add(verb)
    with (config().home / LOG).open("ab") as log:
        if log.tell() > LOG_BYTES:
            log.truncate(0)
        _running[verb] = subprocess.Popen(
            interpreter.meat_proxy(verb, "--exit-when-idle"),
            cwd=config().home,
            env=os.environ | _main_port(),
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=outlives_server,
        )
    threading.Thread(target=_running[verb].wait, name=f"reap {verb}", daemon=True).start()


def _main_port() -> dict[str, str]:
    """Of several server processes, a runner calls the one that this machine's chats and hand-run runners call."""
    address = config().home / "address"
    if not (config().database_url and address.exists()):
        return {}
    return {"MEATPROXY_PORT": address.read_text(encoding="utf-8").strip().rpartition(":")[2]}


def stop_all() -> None:
    for verb in _running.keys() - _outliving:
        _running[verb].terminate()
