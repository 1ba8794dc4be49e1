"""A dialog drawn with Python's own Tk, for desktops that have neither tmux nor zenity."""

import re
import subprocess
import sys
from collections.abc import Mapping
from importlib.util import find_spec

from rooms.home import interpreter
from secrets_gate.question import Question
from secrets_gate.windows.backends import display_obstacle
from secrets_gate.windows.backends.exec import exchange
from secrets_gate.windows.contract import Lifetime

TRIAL = "import tkinter; tkinter.Tk().withdraw()"
TRIAL_S = 20  # It takes a fraction of a second.


def obstacle(environ: Mapping[str, str]) -> str | None:
    if not (find_spec("_tkinter") and find_spec("tkinter")):
        return f"{sys.executable} has no tkinter"
    return display_obstacle({"DISPLAY": environ.get("DISPLAY", "")})  # Tk cannot draw on Wayland itself.


def trial(environ: Mapping[str, str]) -> str | None:
    """The module may be there without Tcl's own files, or the display may turn us away."""
    try:
        done = subprocess.run(
            [interpreter.PYTHON, "-I", "-X", "utf8", "-c", TRIAL],
            env=environ, stdin=subprocess.DEVNULL, capture_output=True, timeout=TRIAL_S,
        )  # fmt: skip
    except subprocess.TimeoutExpired:
        return f"Tk did not start in {TRIAL_S} s"
    if not done.returncode:
        return None
    said = re.search(r"Error: (.+)", done.stderr.decode(errors="replace"))
    reason = said[1].strip().rstrip(":") if said else f"exit {done.returncode}"
    return f"Tk cannot start ({reason})"


def show(question: Question, environ: Mapping[str, str], lifetime: Lifetime) -> str | None:
    return exchange(interpreter.running("secrets_gate.windows.tk_dialog"), question, environ, lifetime)
