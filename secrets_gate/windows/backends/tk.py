"""A dialog drawn with Python's own Tk, for desktops that have neither tmux nor zenity."""

import sys
from collections.abc import Mapping
from importlib.util import find_spec

from rooms.home import interpreter
from secrets_gate.question import Question
from secrets_gate.windows.backends import display_obstacle
from secrets_gate.windows.backends.exec import exchange
from secrets_gate.windows.contract import Lifetime


def obstacle(environ: Mapping[str, str]) -> str | None:
    if not (find_spec("_tkinter") and find_spec("tkinter")):
        return f"{sys.executable} has no tkinter"
    return display_obstacle({"DISPLAY": environ.get("DISPLAY", "")})  # Tk cannot draw on Wayland itself.


def show(question: Question, environ: Mapping[str, str], lifetime: Lifetime) -> str | None:
    return exchange(interpreter.running("secrets_gate.windows.tk_dialog"), question, environ, lifetime)
