"""A popup over the tmux client that was used last, or else a new tmux window."""

import re
import shutil
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress

from secrets_gate.question import Question
from secrets_gate.windows.backends import display_obstacle
from secrets_gate.windows.contract import CannotOpen, Lifetime, start
from secrets_gate.windows.relay import Relay

ANSWER_S = 5  # A tmux server that takes longer to list its clients is stuck.


def obstacle(environ: Mapping[str, str]) -> str | None:
    if sys.platform == "win32":
        return "its prompt needs a Unix terminal"
    if not shutil.which("tmux"):
        return "tmux is not installed"
    if environ.get("TMUX"):
        return None if _query(environ, "list-sessions") else "the tmux server in $TMUX does not answer"
    # Without a display to prefer, the human may still be sitting at their default tmux server.
    return None if display_obstacle(environ) and _latest_client(environ) else "not inside tmux"


def show(question: Question, environ: Mapping[str, str], lifetime: Lifetime) -> str | None:
    if client := _latest_client(environ):
        # A client shows one popup at a time. Asked for a second, tmux exits with 0 and runs nothing.
        with suppress(CannotOpen), Relay(question, environ, lifetime) as relay:
            popup = ["display-popup", "-E", "-c", client[0], "-w", "90%", "-h", "85%", "-T", f" {question.title} "]
            with start(["tmux", *popup, *relay.program], environ) as launcher:
                return relay.answer(launcher, detaches=False)
    with Relay(question, environ, lifetime) as relay:
        session = ["-t", f"{client[1]}:"] if client else []
        window = ["new-window", *session, "-n", question.title, "-P", "-F", "#{pane_id}"]
        with start(["tmux", *window, *relay.program], environ) as launcher:
            try:
                return relay.answer(launcher, detaches=True)
            finally:
                if pane := re.match(rb"%\d+", launcher.stdout.data()):
                    _query(environ, "kill-pane", "-t", pane[0].decode())  # remain-on-exit would keep it


def _latest_client(environ: Mapping[str, str]) -> tuple[str, str] | None:
    """Its name and session. A read-only client cannot type, and a control-mode one draws no popup."""
    fields = "#{client_activity} #{client_readonly}#{client_control_mode} #{session_id} #{client_name}"
    rows = (line.split(" ", 3) for line in _query(environ, "list-clients", "-F", fields).splitlines())
    clients = [(int(activity), name, session) for activity, unfit, session, name in rows if unfit == "00"]
    return max(clients)[1:] if clients else None


def _query(environ: Mapping[str, str], *arguments: str) -> str:
    try:
        return subprocess.run(
            ["tmux", *arguments], env=environ, stdin=subprocess.DEVNULL, capture_output=True, timeout=ANSWER_S
        ).stdout.decode(errors="replace")
    except subprocess.TimeoutExpired:
        return ""
