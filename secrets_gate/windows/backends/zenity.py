"""GTK dialogs through zenity: a hidden entry for a secret, a text window for a draft."""

import math
import shutil
import sys
from collections.abc import Mapping

from secrets_gate.question import Question, visible
from secrets_gate.windows import form
from secrets_gate.windows.backends import display_obstacle
from secrets_gate.windows.contract import CannotOpen, Closed, Lifetime, converse

MAX_LINES = 32  # Its entry dialog cannot scroll, and more would run off a laptop's screen.
CANCELLED = 1
TEXT_BOX = ("--text-info", "--editable", "--font=monospace", "--width=860")
LOCKED = """\
{caller} is asking you for something.

Click Open to see the request. By keyboard: Ctrl+Shift+Tab, then Enter.

Type no secret here. This box only catches keys that were meant for another window.
"""


def obstacle(environ: Mapping[str, str]) -> str | None:
    return display_obstacle(environ) if shutil.which("zenity") else "zenity is not installed"


def show(question: Question, environ: Mapping[str, str], lifetime: Lifetime) -> str | None:
    if question.kind == "text":
        options, text = [*TEXT_BOX, "--height=560", "--ok-label=Send"], form.request_first(question)
    else:
        hidden = ["--hide-text"] if question.kind == "secret" else []
        options, text = ["--entry", f"--text={_label(question)}", *hidden], ""
    # zenity cannot lock a field, so another dialog comes first. Only an editable box keeps Enter, Space and Tab
    # from the buttons.
    notice = LOCKED.format(caller=visible(question.caller))
    if _dialog(question.title, [*TEXT_BOX, "--height=240", "--ok-label=Open"], notice, environ, lifetime) is None:
        return None
    lifetime.unlock()
    typed = _dialog(question.title, options, text, environ, lifetime)
    return form.read_request_first(question, typed) if typed and question.kind == "text" else typed


def _dialog(title: str, options: list[str], text: str, environ: Mapping[str, str], lifetime: Lifetime) -> str | None:
    # Its own timeout only ends a dialog whose parent was killed.
    argv = ["zenity", f"--title={title}", f"--timeout={math.ceil(lifetime.remaining) + 2}", *options]
    # In any other locale it rejects text that is not ASCII.
    environ = {**environ, "LC_ALL": "C.UTF-8" if sys.platform == "linux" else "en_US.UTF-8"}
    dialog = converse(argv, text, environ, lifetime)
    code = dialog.process.returncode
    if code == 0:  # On any other exit it may have printed a half-typed value.
        return dialog.stdout.data().decode(errors="replace")
    if b"open display" in dialog.stderr.data():
        raise CannotOpen("zenity was not let onto the display")
    if code == CANCELLED:
        return None
    if code < 0:
        raise Closed("failed", f"zenity was ended by signal {-code}")
    raise CannotOpen(f"zenity exited with {code}")


def _label(question: Question) -> str:
    lines = question.lines()
    if len(lines) > MAX_LINES:
        raise CannotOpen(f"its dialog cannot show more than {MAX_LINES} lines, and this request has {len(lines)}")
    # zenity decodes backslash escapes, of which \0 hides the rest, and takes an underscore for a shortcut key.
    return "\n".join([*lines, "", question.prompt]).replace("\\", "\\\\").replace("_", "__")
