"""The cast's short cuts for tasks."""

import json
import re

from tests.support.cast import Chat


class Member(Chat):
    def add(self, title="Fix a", **arguments):
        """Returns the new task's id."""
        return re.search(r"T\d+", self.call("task_add", title=title, **arguments))[0]

    def do(self, action, task="T1", **arguments):
        return self.call("task_update", task=task, action=action, **arguments)

    def cannot(self, action, task="T1", **arguments):
        return self.refused("task_update", task=task, action=action, **arguments)

    def finish(self, task="T1"):
        self.do("take", task)
        return self.do("submit", task)

    def tasks(self, **arguments):
        return self.call("tasks", **arguments)


def _tool(server, name, **arguments):
    answer = server.api("tool", credential="token", name=name, arguments=arguments)
    assert answer.status_code == 200, answer.text
    return answer.json()["data"]


def listed(server, room="ember"):
    """By id, as `meat-proxy tasks --all --json` has them."""
    return {task["id"]: task for task in _tool(server, "tasks", room=str(room), all=True)["tasks"]}


def standing(server, task="T1"):
    found = listed(server)[task]
    return found["status"], found["owner"]


def claimed(server, room="ember"):
    """The holder of each claim, by the last part of its path."""
    claims = _tool(server, "history", room=str(room))["claims"]
    return {claim["path"].rpartition("/")[2]: claim["holder"] for claim in claims}


def as_human(server, action, task="T1", note="", to=""):
    """What `meat-proxy task` prints, without starting it."""
    answer = server.api("tasks/update", room="ember", cwd="", task=task, action=action, note=note, to=to)
    return json.loads(answer.text)["text"] if answer.status_code == 200 else answer.text


def needs(server, kind=""):
    found = json.loads(server.cli("needs", "--json").stdout)["needs"]
    return [need for need in found if kind in ("", need["kind"])]
