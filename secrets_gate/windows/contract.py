"""What a backend is: a module in `backends/` with the two functions of `Backend`."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Protocol

from rooms.home.config import config
from secrets_gate.question import Question
from secrets_gate.runwindows.processes import TICK_S, Capture, Child

MAX_ANSWER_BYTES = 1024 * 1024  # Far over any answer that is accepted. It only bounds memory.
# A window opens locked, because it may take the keyboard from someone who is typing elsewhere.
CHORD = "Ctrl+Y"
QUIET_S = 0.5  # A key that comes sooner than this after another is part of that typing, even if it is the chord.
UNLOCKED = b'{"unlocked": true}\n'  # What a window's program may say ahead of its answer.
ACTIONS = {"secret": "Run", "text": "Send", "confirm": "Allow"}  # The button that answers, by kind.
# Why a window's time ran out although the human was there.
UNFINISHED = "the human had begun to answer"
BUSY = "the human was answering another window"


class CannotOpen(Exception):
    """No window was shown, so the next backend is tried. The text says why."""


class Closed(Exception):
    """The window is over without the human's word, and no other is tried."""

    def __init__(self, status: str, reason: str = "") -> None:
        self.status, self.reason = status, reason


class Lifetime:
    """How long a window is wanted."""

    def __init__(self, seconds: float, withdrawn: Callable[[], bool], seconds_once_unlocked: float = 0) -> None:
        self._deadline = time.monotonic() + seconds
        self._withdrawn = withdrawn
        self._seconds_once_unlocked = seconds_once_unlocked
        self.reason = ""
        # It tells the windows that wait their turn that the human is at this one.
        self.attended = config().home / "window.attended"

    def unlock(self) -> None:
        """The human has turned to the window."""
        if self.reason != UNFINISHED:
            self.reason = UNFINISHED
            with suppress(OSError):  # A full disk must not cost the answer.
                self.attended.touch()
            self._deadline = max(self._deadline, time.monotonic() + self._seconds_once_unlocked)

    @property
    def remaining(self) -> float:
        return self._deadline - time.monotonic()

    def check(self) -> None:
        if self._withdrawn():
            raise Closed("withdrawn")
        if self.remaining <= 0:
            raise Closed("expired", self.reason)

    def pause(self) -> None:
        time.sleep(TICK_S)
        self.check()


class Backend(Protocol):
    def obstacle(self, environ: Mapping[str, str]) -> str | None:
        """Why no window can open, found without showing anything. None if one can."""

    def show(self, question: Question, environ: Mapping[str, str], lifetime: Lifetime) -> str | None:
        """What the human entered, or None for a refusal. Calls `lifetime.check` while it waits."""


def start(argv: Sequence[str], environ: Mapping[str, str]) -> Child:
    return Child(argv, environ, Capture(MAX_ANSWER_BYTES), Capture(1000))


def converse(argv: Sequence[str], text: str, environ: Mapping[str, str], lifetime: Lifetime) -> Child:
    """Run a dialog program on this input until it exits, or end it when its time is over."""
    with start(argv, environ) as dialog:
        dialog.feed(text.encode(errors="replace"))
        while not dialog.finished():
            if dialog.stdout.data().startswith(UNLOCKED):
                lifetime.unlock()
            lifetime.check()
    lifetime.check()
    if dialog.stdout.size > MAX_ANSWER_BYTES:
        raise Closed("failed", "the answer was over 1 MiB")
    return dialog
