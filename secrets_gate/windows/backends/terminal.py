"""A new terminal emulator window, holding the hidden prompt or the editor."""

import shutil
import sys
from collections.abc import Mapping, Sequence

from rooms.home.config import config
from secrets_gate.question import Question
from secrets_gate.windows.backends import display_obstacle
from secrets_gate.windows.contract import Lifetime, start
from secrets_gate.windows.relay import Relay

DEFAULTS = (("xdg-terminal-exec",), ("x-terminal-emulator", "-e"), ("xterm", "-e"))


def obstacle(environ: Mapping[str, str]) -> str | None:
    if sys.platform == "win32":
        return "its prompt needs a Unix terminal"
    if not shutil.which(program := _emulator()[0]):
        return f"{program} was not found (the terminal setting names another)"
    return display_obstacle(environ)


def show(question: Question, environ: Mapping[str, str], lifetime: Lifetime) -> str | None:
    with Relay(question, environ, lifetime) as relay, start([*_emulator(), *relay.program], environ) as launcher:
        return relay.answer(launcher, detaches=True)


def _emulator() -> Sequence[str]:
    return config().terminal or next((argv for argv in DEFAULTS if shutil.which(argv[0])), DEFAULTS[0])
