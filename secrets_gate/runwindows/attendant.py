"""One request, from its window to its result. Only this process and the command ever hold the value."""

import json
import os
import sys
import threading
import time
import traceback
from collections.abc import Mapping
from functools import partial
from typing import Any

from rooms.home.config import config
from rooms.home.refused import Refused
from rooms.home.runner import POLL_S, RETRY_S, call
from secrets_gate import windows
from secrets_gate.question import Question, check_text
from secrets_gate.runwindows import VERB, command
from secrets_gate.runwindows.processes import guard_memory, on_ending_signals

OWN_SETTINGS = ("MEATPROXY_", "DJANGO_SETTINGS_MODULE")  # They may hold a database's password.
REPORT_S = 60  # A result is offered for this long to a server that is restarting.


class Attendant:
    def __init__(self, request: dict[str, Any]) -> None:
        self.call = partial(call, verb=VERB, pid=request["pid"], id=request["id"])  # In its runner's name.
        self.question = Question(**request["question"])
        self.surroundings: dict[str, str] = request["surroundings"]
        self.by_hand: bool = request["by_hand"]
        self.runner_gone = threading.Event()
        self.server_gone = threading.Event()
        self.over = threading.Event()

    def run(self) -> None:
        on_ending_signals(lambda number: self.runner_gone.set())
        for watch in (self._watch_runner, self._watch_server):
            threading.Thread(target=watch, daemon=True).start()
        environ = os.environ if self.by_hand else windows.on_screen_of(self.surroundings)
        answer = self._ask(environ)
        if answer.status == "withdrawn":
            if not self.over.is_set():
                self._report("finish", status="server_stopped" if self.server_gone.is_set() else "worker_stopped")
        elif answer.status != "answered":
            self._report("finish", status=answer.status, detail=answer.reason)
        elif self.question.kind == "confirm":
            self._report("finish", status="allowed")
        elif self.question.kind == "text":
            self._report("finish", status="answered", text=answer.value)
        elif self.call("report", event="start", details={}):
            self._run_command(answer.value)

    def _ask(self, environ: Mapping[str, str]) -> windows.Answer:
        question, seconds = self.question, config().timeout_s
        if question.kind != "text":
            return windows.ask(question, environ, seconds, self._unwanted)
        while True:  # A text that cannot be sent goes back to the human, who would otherwise lose it.
            answer = windows.ask(question, environ, seconds, self._unwanted, seconds_once_unlocked=seconds)
            try:
                check_text(answer.value, "your text")
            except Refused as refusal:
                question = question._replace(draft=answer.value, warnings=[f"Not sent: {refusal.reason}"])
            else:
                return answer

    def _run_command(self, value: str) -> None:
        environ = {name: text for name, text in os.environ.items() if not name.startswith(OWN_SETTINGS)}
        environ |= {name: text for name, text in self.surroundings.items() if name not in windows.SCREEN_VARIABLES}
        result = command.run(self.question, value, environ, config().timeout_s, self.runner_gone.is_set)
        if streams := {name: result.pop(name) for name in ("stdout", "stderr") if name in result}:
            result["output"] = json.dumps(streams)  # As text, since output may hold a NUL.
        self._report("finish-command", **result)

    def _report(self, event: str, **result: object) -> None:
        """If it cannot be delivered, this process fails, and its runner reports that."""
        worth_waiting = not self.runner_gone.is_set() and result.get("status") != "server_stopped"
        deadline = time.monotonic() + (REPORT_S if worth_waiting else 0)
        while True:
            try:
                self.call("report", event=event, details=result)
                return
            except Refused as refusal:
                if time.monotonic() >= deadline:
                    raise Refused(f"a result was not delivered: {refusal.reason}") from None
            time.sleep(RETRY_S)

    def _unwanted(self) -> bool:
        return self.over.is_set() or self.runner_gone.is_set() or self.server_gone.is_set()

    def _watch_runner(self) -> None:
        os.read(sys.stdin.fileno(), 1)
        self.runner_gone.set()

    def _watch_server(self) -> None:
        while not self.over.is_set():
            try:
                if self.call("watch", timeout=POLL_S):
                    self.over.set()
            except Refused as refusal:
                if isinstance(refusal.__cause__, OSError):  # A database that is busy for a moment closes no window.
                    self.server_gone.set()
                time.sleep(RETRY_S)


if __name__ == "__main__":
    guard_memory()
    try:
        Attendant(json.loads(sys.stdin.readline())).run()
    except Exception as error:
        # Where it happened, but not the exception's own text, which could quote the value.
        traceback.print_tb(error.__traceback__)
        sys.exit(str(error) if isinstance(error, Refused) else type(error).__name__)
