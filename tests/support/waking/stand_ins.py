"""The clients' ends of the wake routes, for failures and timings that the real ones cannot be made to show."""

import json
import queue
import socket
import threading
import time
from contextlib import contextmanager

from websockets.sync.server import unix_serve

from bridge.clients.codex.folders import control_socket
from rooms.models import Chat
from tests.support.cast import in_background
from tests.support.waiting import PATIENCE, wait_until

BASH = {"tool_name": "Bash", "tool_input": {"command": "true"}, "tool_use_id": "call_1"}


def record_of(chat):
    return Chat.objects.get(session_id=chat.session_id)


def survey(site):
    """Have the server look at the clients now, and return what `status` would say."""
    return " ".join(row["detail"] for row in site.api("waking", "token").json())


def in_a_terminal(claude):
    claude.environment["CLAUDE_CODE_SESSION_ATTENDED"] = "1"
    return claude


def start_waiter(claude, event="Stop", **fields):
    """Fire the background handler, and return its future once it is parked."""
    before = record_of(claude).waiter
    waiter = in_background(claude.hook_output, event, "rewake", **fields)
    wait_until(lambda: waiter.done() or record_of(claude).waiter != before, "the waiter to park")
    return waiter


@contextmanager
def inbox_of(claude, path):
    """Gives a function that waits for the next frame."""

    def receive():
        connection, _ = listener.accept()
        with connection, connection.makefile() as lines:
            return json.loads(lines.readline())

    with socket.create_server(str(path), family=socket.AF_UNIX) as listener:
        listener.settimeout(PATIENCE)
        claude.environment["CLAUDE_CODE_MESSAGING_SOCKET"] = str(path)
        yield receive


class AppServer:
    """Listens on Codex's control socket. `threads` is what it has loaded, and `turns` what it was asked to start."""

    def __init__(self):
        self.threads, self.turns = {}, queue.Queue()
        self.hangs_up = False
        self.declines = ""
        # Called between making an answer and sending it, with the request's method.
        self.meanwhile = lambda _: None

    def __enter__(self):
        control_socket().parent.mkdir(parents=True)
        self._listener = unix_serve(self._serve, str(control_socket()))
        threading.Thread(target=self._listener.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._listener.shutdown()

    def load(self, chat, age=0):
        """Ids sort by age, as Codex's do."""
        chat.session_id = f"{len(self.threads):02}{chat.session_id[2:]}"
        began = int(time.time()) - age
        facts = {"cwd": chat.cwd, "status": {"type": "idle"}, "createdAt": began, "updatedAt": began}
        self.threads[chat.session_id] = facts
        return chat

    def set_status(self, chat, status):
        self.threads[chat.session_id]["status"] = {"type": status}

    def next_notice(self):
        turn = self.turns.get(timeout=PATIENCE)
        assert turn["input"] == []
        return turn["toolOutput"]["output"]

    def _serve(self, connection):
        for request in map(json.loads, connection):
            answer = {"result": {}}
            match request["method"]:
                case "thread/loaded/list":
                    answer = {"result": {"data": list(self.threads)}}
                case "thread/read":
                    answer = {"result": {"thread": self.threads[request["params"]["threadId"]]}}
                case "turn/start":
                    if self.declines:
                        answer = {"error": {"message": self.declines}}
                    self.turns.put(request["params"])
                    if self.hangs_up:
                        return
            self.meanwhile(request["method"])
            if "id" in request:
                connection.send(json.dumps({"id": request["id"], **answer}))
