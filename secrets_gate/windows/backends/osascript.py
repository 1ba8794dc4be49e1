"""The dialogs that every Mac has. The script is a fixed file, and the request reaches it as data on stdin."""

import json
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from secrets_gate.question import Question, visible
from secrets_gate.windows.contract import ACTIONS, UNLOCKED, CannotOpen, Closed, Lifetime, converse

SCRIPT = Path(__file__).parents[1] / "mac_dialog.js"
# `display dialog` is narrow and cannot scroll. This much fits the smallest MacBook's screen.
COLUMNS, ROWS = 56, 24
# Apple's error numbers. The words beside them are in the person's language.
CANCELLED, TIMED_OUT, NO_SCREEN = b"-128", b"-1712", b"-1713"
LOCKED = """\
{caller} is asking you for something. Click Open to see the request.

Type no secret here. This box only catches keys that were meant for another window."""


def obstacle(environ: Mapping[str, str]) -> str | None:
    return None if shutil.which("osascript") else "osascript, which comes with macOS, was not found"


def show(question: Question, environ: Mapping[str, str], lifetime: Lifetime) -> str | None:
    request = {
        "kind": question.kind,
        "title": question.title,
        "notice": LOCKED.format(caller=visible(question.caller)),
        "pages": _pages(question),
        "prompt": question.prompt,
        "action": ACTIONS[question.kind],
        "draft": question.draft.rstrip("\n"),
    }
    argv = [shutil.which("osascript") or "osascript", "-l", "JavaScript", str(SCRIPT)]
    dialog = converse(argv, json.dumps(request) + "\n", environ, lifetime)
    code = dialog.process.returncode
    if code == 0:
        try:
            return dialog.stdout.data().removeprefix(UNLOCKED).decode()
        except UnicodeError:
            raise Closed("failed", "the answer was not UTF-8 text") from None
    if code < 0:
        raise Closed("failed", f"osascript was ended by signal {-code}")
    # Only the numbers are passed on, because an error's text may quote a value.
    errors = re.findall(rb"\((-\d{1,5})\)", dialog.stderr.data())
    if CANCELLED in errors:
        return None
    if TIMED_OUT in errors:
        raise Closed("expired", lifetime.reason)
    if NO_SCREEN in errors:
        raise CannotOpen("this session may not use the Mac's screen")
    raise CannotOpen(f"osascript exited with {code}" + (f" (error {errors[-1].decode()})" if errors else ""))


def _pages(question: Question) -> list[str]:
    if question.kind == "text":  # Its window is wide, and scrolls.
        return ["\n".join(question.lines())]
    lines = question.lines(COLUMNS)
    return ["\n".join(lines[first : first + ROWS]) for first in range(0, len(lines), ROWS)]
