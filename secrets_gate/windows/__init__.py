"""Asks the human in a window. An attendant, meatproxy-askpass and meatproxy-edit all come through `ask`."""

import os
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import NamedTuple, cast

from rooms.home import credentials
from rooms.home.config import config
from secrets_gate.question import MAX_SECRET_BYTES, Question
from secrets_gate.windows.contract import BUSY, Backend, CannotOpen, Closed, Lifetime

# They say where windows appear.
SCREEN_VARIABLES = ("TMUX", "TMUX_PANE", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY")
NO_BACKENDS = "the backends setting is empty"


class Answer(NamedTuple):
    status: str  # answered, cancelled, expired, withdrawn, no_window or failed
    value: str = ""
    reason: str = ""

    def __repr__(self) -> str:
        return f"Answer({self.status})"


def availability(environ: Mapping[str, str]) -> dict[str, str | None]:
    """Each configured backend, in order: None if it can open a window, else the reason."""
    return {name: _tried(_backend(name), environ) for name in config().backends}


def obstacles(environ: Mapping[str, str]) -> str | None:
    """Why no backend can open a window. None if one can."""
    reasons = []
    for name in config().backends:
        if not (reason := _backend(name).obstacle(environ)):
            return None
        reasons.append(f"{name}: {reason}")
    return "; ".join(reasons) or NO_BACKENDS


def on_screen_of(chat: Mapping[str, str]) -> Mapping[str, str]:
    """Our environment with the chat's screen in place of ours, if a window can open there."""
    if theirs := {name: chat[name] for name in SCREEN_VARIABLES if name in chat}:
        environ = {name: value for name, value in os.environ.items() if name not in SCREEN_VARIABLES} | theirs
        if not obstacles(environ):
            return environ
    return os.environ


def ask(
    question: Question,
    environ: Mapping[str, str],
    seconds: float,
    withdrawn: Callable[[], bool] = lambda: False,
    seconds_once_unlocked: float = 0,
) -> Answer:
    """Wait for this user's other windows to close, then show the question in the first backend that opens."""
    from filelock import FileLock, Timeout

    lifetime = Lifetime(seconds, withdrawn, seconds_once_unlocked)
    turn = FileLock(credentials.create_home() / "window.lock")
    try:
        while not turn.is_locked:
            try:
                turn.acquire(blocking=False)
            except Timeout:
                if lifetime.attended.exists():
                    lifetime.reason = BUSY
                lifetime.pause()
        lifetime.attended.unlink(missing_ok=True)
        return _show(question, environ, lifetime)
    except Closed as closed:
        return Answer(closed.status, reason=closed.reason)
    finally:
        turn.release()


def _backend(name: str) -> Backend:
    return cast(Backend, import_module(f"{__name__}.backends.{name}"))


def _tried(backend: Backend, environ: Mapping[str, str]) -> str | None:
    """A backend may have a `trial`, which is surer than its `obstacle` and too slow to run before each window."""
    trial: Callable[[Mapping[str, str]], str | None] = getattr(backend, "trial", lambda environ: None)
    return backend.obstacle(environ) or trial(environ)


def _show(question: Question, environ: Mapping[str, str], lifetime: Lifetime) -> Answer:
    reasons = []
    for name in config().backends:
        backend = _backend(name)
        try:
            if not (reason := backend.obstacle(environ)):
                return _answer(question, backend.show(question, environ, lifetime))
        except (CannotOpen, OSError) as error:
            reason = str(error)
        reasons.append(f"{name}: {reason}")
    return Answer("no_window", reason="; ".join(reasons) or NO_BACKENDS)


def _answer(question: Question, typed: str | None) -> Answer:
    value = (typed or "").removeprefix("\ufeff").replace("\r\n", "\n")
    if not value.strip() or (question.kind == "confirm" and value.strip().lower() not in ("y", "yes")):
        return Answer("cancelled")
    if question.kind == "secret" and ("\0" in value or len(value.encode()) > MAX_SECRET_BYTES):
        return Answer("failed", reason=f"the value was over {MAX_SECRET_BYTES // 1024} KiB or held a NUL character")
    return Answer("answered", value.strip("\r\n"))
