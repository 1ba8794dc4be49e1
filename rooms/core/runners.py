"""Starting this product's own commands as child processes."""

import os
import subprocess
import threading

from rooms.home import interpreter
from rooms.home.config import config

# Workers write only their faults there, so a log of this size is a long history.
LOG_BYTES = 2_000_000

_running: dict[str, subprocess.Popen[bytes]] = {}
_outliving: set[str] = set()


def ensure_running(verb: str, *flags: str, outlives: bool = False) -> subprocess.Popen[bytes]:
    """Start the worker, unless the one that this server last started is still alive.

    One that `outlives` the server is left running when it stops, and has to exit by itself.
    """
    if outlives:
        _outliving.add(verb)
    worker = _running.get(verb)
    if worker is None or worker.poll() is not None:
        with (config().home / "workers.log").open("ab") as log:
            if log.tell() > LOG_BYTES:
                log.truncate(0)
            worker = subprocess.Popen(
                interpreter.meat_proxy(verb, *flags),
                cwd=config().home,
                env=os.environ | _main_port(),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=outlives,
            )
        threading.Thread(target=worker.wait, name=f"reap {verb}", daemon=True).start()
        _running[verb] = worker
    return worker


def _main_port() -> dict[str, str]:
    """Of several processes, a worker calls the one that this machine's chats and hand-run workers call."""
    address = config().home / "address"
    if not (config().database_url and address.exists()):
        return {}
    return {"MEATPROXY_PORT": address.read_text(encoding="utf-8").strip().rpartition(":")[2]}


def stop_all() -> None:
    for verb in _running.keys() - _outliving:
        _running[verb].terminate()
