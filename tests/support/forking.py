"""Starts a script in a fork of a process that has loaded the server's libraries, which are most of a start.

None of the product's settings or rules is loaded before the fork, so each script reads its own environment and home.
"""

import json
import os
import runpy
import signal
import subprocess
import sys
import threading
from functools import cache
from importlib import import_module
from pathlib import Path

from tests.support.waiting import PATIENCE, wait_until

LIBRARIES = (
    "autobahn.twisted.websocket",
    "django.contrib.admin",
    "django.core.handlers.asgi",
    "django.db.migrations.executor",
    "filelock",
    "markdown_it",
    "mcp.server.fastmcp",
    "psutil",
    "twisted.internet.asyncioreactor",
    "twisted.internet.endpoints",
    "twisted.web.http",
    "websockets.asyncio.client",
)
_one_at_a_time = threading.Lock()


class Forked:
    """`python -I SCRIPT serve`, with the part of Popen that the tests use."""

    def __init__(self, script, env, output):
        self.returncode = None
        with _one_at_a_time:
            self.pid = _ask(script=str(script), env=env, output=str(output))

    def poll(self):
        with _one_at_a_time:
            if self.returncode is None:
                self.returncode = _ask(poll=self.pid)
        return self.returncode

    def wait(self, timeout=PATIENCE):
        wait_until(lambda: self.poll() is not None, "the server to end", timeout)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


@cache
def _parent():
    """It ends when this process does. The verb is on its command line because `uninstall` looks for it there."""
    command = [sys.executable, "-I", __file__, "serve"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def _ask(**request):
    print(json.dumps(request), file=_parent().stdin, flush=True)
    return json.loads(_parent().stdout.readline())


def _become(script, env, output):
    with Path(os.devnull).open() as nothing, Path(output).open("a") as log:
        for descriptor, file in enumerate((nothing, log, log)):
            os.dup2(file.fileno(), descriptor)
    os.environ.clear()
    os.environ.update(env)
    runpy.run_path(script, run_name="__main__")
    sys.exit()


def _answer_requests():
    for request in map(json.loads, sys.stdin):
        if "poll" in request:
            ended, status = os.waitpid(request["poll"], os.WNOHANG)
            answer = os.waitstatus_to_exitcode(status) if ended else None
        elif not (answer := os.fork()):
            _become(**request)
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    for library in LIBRARIES:
        import_module(library)
    assert "twisted.internet.reactor" not in sys.modules, "the forks would share one event loop"
    _answer_requests()
