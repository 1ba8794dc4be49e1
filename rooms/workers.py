"""Starting this product's own commands as child processes."""

import subprocess
import sys
import threading

from rooms.home.config import config

_running: dict[str, subprocess.Popen[bytes]] = {}


def ensure_running(verb: str) -> subprocess.Popen[bytes]:
    """Start the worker, unless the one that this server last started is still alive."""
    worker = _running.get(verb)
    if worker is None or worker.poll() is not None:
        with (config().home / "workers.log").open("ab") as log:
            # Isolated, because a user's project may have its own `rooms` folder.
            argv = [sys.executable, "-I", "-m", "meatproxy_site", verb]
            worker = subprocess.Popen(argv, cwd=config().home, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        threading.Thread(target=worker.wait, name=f"reap {verb}", daemon=True).start()
        _running[verb] = worker
    return worker


def stop_all() -> None:
    for worker in _running.values():
        worker.terminate()
