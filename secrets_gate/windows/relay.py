"""Carries a question to the prompt program in a terminal, and the answer back, on a private socket.

A terminal's command line holds nothing but the socket's path, and its exit code is never taken for an answer.
"""

import json
import os
import socket
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from rooms.home import interpreter
from rooms.home.config import config
from secrets_gate.question import Question
from secrets_gate.runwindows.processes import GRACE_S, TICK_S, Child
from secrets_gate.windows import editors
from secrets_gate.windows.contract import MAX_ANSWER_BYTES, UNLOCKED, CannotOpen, Closed, Lifetime

START_S = 20  # A terminal that has not started the prompt by now never will.
# A socket's path has 104 bytes on macOS, with its closing NUL. The rest is for our own folder and the socket's name.
MAX_PLACE_BYTES = 103 - len("/meatproxy-12345678/socket")


def _place(environ: Mapping[str, str]) -> str:
    """The runtime folder comes first. It is in memory, so an editor's file there never reaches a disk."""
    folders = (environ.get("XDG_RUNTIME_DIR", ""), tempfile.gettempdir())
    return next(
        (each for each in folders if 0 < len(os.fsencode(each)) <= MAX_PLACE_BYTES and Path(each).is_dir()), "/tmp"
    )


class Relay:
    def __init__(self, question: Question, environ: Mapping[str, str], lifetime: Lifetime) -> None:
        edits = question.kind == "text" or (question.kind == "secret" and config().secret_input == "editor")
        self._request = {"question": question._asdict(), "editor": editors.command(environ) if edits else None}
        self._lifetime = lifetime
        self._folder = tempfile.TemporaryDirectory(prefix="meatproxy-", dir=_place(environ), ignore_cleanup_errors=True)
        path = str(Path(self._folder.name, "socket"))
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.bind(path)
        self._listener.listen(1)
        self._listener.settimeout(TICK_S)
        self.program = [*interpreter.running("secrets_gate.windows.prompt"), path]

    def __enter__(self) -> "Relay":
        return self

    def __exit__(self, *error: object) -> None:
        self._listener.close()
        self._folder.cleanup()

    def answer(self, launcher: Child, *, detaches: bool) -> str | None:
        """Wait for the human. A launcher that `detaches` may exit with 0 before its window is up."""
        with self._accept(launcher, detaches) as connection:
            try:
                connection.settimeout(START_S)
                connection.sendall(json.dumps(self._request).encode() + b"\n")
                reply = self._receive(connection)
            except ConnectionError:
                return None
            finally:
                # Hanging up tells the prompt to leave. It has left, and its editor too, when its own end closes.
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_WR)
                    connection.settimeout(GRACE_S)
                    connection.recv(1)
                launcher.finished(within=0 if detaches else GRACE_S)
        match json.loads(reply) if reply.endswith(b"\n") else None:
            case {"value": str(value)}:
                return value
            case {"failed": str(reason)}:
                raise Closed("failed", reason)
        return None

    def _accept(self, launcher: Child, detaches: bool) -> socket.socket:
        deadline = time.monotonic() + START_S
        while time.monotonic() < deadline:
            with suppress(TimeoutError):
                return self._listener.accept()[0]
            self._lifetime.check()
            if launcher.finished(within=0) and (launcher.process.returncode or not detaches):
                complaint = launcher.stderr.data().decode(errors="replace").strip()
                raise CannotOpen(complaint or f"it exited with {launcher.process.returncode} and showed nothing")
        raise CannotOpen(f"it showed nothing in {START_S} s")

    def _receive(self, connection: socket.socket) -> bytes:
        connection.settimeout(TICK_S)
        reply = b""
        while len(reply) <= MAX_ANSWER_BYTES:
            self._lifetime.check()
            with suppress(TimeoutError):
                if not (chunk := connection.recv(65536)):
                    return reply
                reply += chunk
                if reply.startswith(UNLOCKED):
                    reply = reply.removeprefix(UNLOCKED)
                    self._lifetime.unlock()
        raise Closed("failed", "the answer was over 1 MiB")
