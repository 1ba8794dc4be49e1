"""What the steering tests share."""

import json
import re

import psutil

from tests.support.waiting import wait_until


def fact(name, result):
    """From the first line of a job's result."""
    return re.search(rf"\b{name}: ([^,\n]+)", result[result.index("job_id: ") :])[1]


def job_id(result):
    return int(fact("job_id", result))


def runner_of(server, verb="runbridge"):
    def running():
        children = psutil.Process(server.process.pid).children()
        return [child for child in children if child.status() != psutil.STATUS_ZOMBIE and verb in child.cmdline()]

    return wait_until(running, verb)[0]


def unrestricted(server, folder):
    """A caller that may do anything already, so that nothing it asks needs confirming."""
    caller = server.chat("claude", folder, "lead")
    caller.permission_mode = "bypassPermissions"
    return caller


def everything_shown(shown):
    return json.dumps(shown.body, ensure_ascii=False)
