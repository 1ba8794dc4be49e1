"""A dialog drawn with Python's own Tk, for desktops that have neither tmux nor zenity."""

import re
import sys
from collections.abc import Mapping
from importlib.util import find_spec

from rooms.home import interpreter
from secrets_gate.question import Question
from secrets_gate.windows.backends import display_obstacle
from secrets_gate.windows.backends.exec import exchange
from secrets_gate.windows.contract import Lifetime, start

TRIAL = "import tkinter; tkinter.Tk().withdraw()"
TRIAL_S = 20  # It takes a fraction of a second.


def obstacle(environ: Mapping[str, str]) -> str | None:
    if not (find_spec("_tkinter") and find_spec("tkinter")):
        return f"{sys.executable} has no tkinter"
    return display_obstacle({"DISPLAY": environ.get("DISPLAY", "")})  # Tk cannot draw on Wayland itself.


def trial(environ: Mapping[str, str]) -> str | None:
    """The module may be there without Tcl's own files, or the display may turn us away."""
    with start([interpreter.PYTHON, "-I", "-X", "utf8", "-c", TRIAL], environ) as tried:
        if not tried.finished(TRIAL_S):
            return f"Tk did not start in {TRIAL_S} s"
    if not (code := tried.process.returncode):
        return None
    said = re.search(r"Error: (.+)", tried.stderr.data().decode(errors="replace"))
    reason = said[1].strip().rstrip(":") if said else f"exit {code}"
    return f"Tk cannot start ({reason})"


def show(question: Question, environ: Mapping[str, str], lifetime: Lifetime) -> str | None:
    return exchange(interpreter.running("secrets_gate.windows.tk_dialog"), question, environ, lifetime)
