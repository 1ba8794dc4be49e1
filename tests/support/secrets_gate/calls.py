"""Calling the gate's tools as an agent does."""

import json

import psutil

from tests.support.cast import in_background
from tests.support.waiting import PATIENCE

# Prints the value in two forms, and proves that it arrived whole.
ECHO = ["sh", "-c", 'IFS= read -r v; echo "got $v"; echo "$v" | base64 >&2; printf %s "$v" | wc -c']


class Call:
    """A tool call that is under way."""

    def __init__(self, agent, tool, **arguments):
        self.future = in_background(agent.attempt, tool, **arguments)

    def result(self):
        text = self.future.result(PATIENCE)
        assert not text.refused, text
        return json.loads(text)


def with_secret(agent, argv=ECHO, **arguments):
    return Call(agent, "run_with_secret", **{"purpose": "log in", "argv": argv, "via": "stdin", **arguments})


def read_reply(agent, reply_id, **arguments):
    return Call(agent, "read_reply", reply_id=reply_id, **arguments).result()


def assert_echoed(result, value):
    assert result | {"stderr": ""} == {
        "status": "ran",
        "exit_code": 0,
        "timed_out": False,
        "stdout": f"got [secret]\n{len(value.encode())}\n",
        "stderr": "",
    }
    assert result["stderr"].startswith("[secret]")


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
