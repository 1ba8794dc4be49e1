"""meatproxy-edit: hands a file to the human for review, from a hook or a script. It needs no server."""

import argparse
import os
import re
import sys
from enum import IntEnum
from pathlib import Path
from typing import NoReturn

from rooms.home import values
from rooms.home.config import config
from rooms.home.refused import Refused
from secrets_gate import windows
from secrets_gate.question import Question
from secrets_gate.runwindows.processes import unwind_on_signals

MAX_NOTE_LINES = 40  # A note is only background, so a long one is cut and not refused.
MAX_NOTE_COLUMNS = 200


class Exit(IntEnum):
    WRITTEN = 0
    REFUSED = 1
    NO_WINDOW = 2
    ERROR = 3
    TIMED_OUT = 5


EXITS = {"cancelled": Exit.REFUSED, "no_window": Exit.NO_WINDOW, "expired": Exit.TIMED_OUT}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(Exit.ERROR, f"{self.format_usage()}{self.prog}: {message}\n")  # argparse's own 2 means "no window"


def main() -> int:
    parser = Parser(
        prog="meatproxy-edit",
        description="Open a file in the human's editor, in a window of its own, and write their text back.",
        epilog="exit codes: 0 written back, 1 not saved or emptied, 2 no window, 3 error, 5 timed out",
    )
    parser.add_argument("file", type=Path)
    parser.add_argument("--purpose", default="", help="why, as the window shows it")
    parser.add_argument("--caller", default="meatproxy-edit", help="who asks, as the window shows it")
    parser.add_argument("--note-file", type=Path, help="text to show under the request, such as a diff stat")
    parser.add_argument(
        "--file-name", help="the name that the editor sees, which picks its syntax (default: the file's)"
    )
    parser.add_argument("--wait", type=seconds, metavar="SECONDS", help="default: the timeout_s setting")
    given = parser.parse_args()
    unwind_on_signals()
    try:
        note = given.note_file.read_text(encoding="utf-8-sig", errors="replace") if given.note_file else ""
        question = question_for(given.file, given.caller, given.purpose, note, given.file_name)
        answer = windows.ask(question, os.environ, given.wait or config().timeout_s)
        if answer.status == "answered":  # The file changes only when the human saves a text.
            given.file.write_text(f"{answer.value}\n", encoding="utf-8")
            return Exit.WRITTEN
    except (Refused, OSError) as error:
        print(f"meatproxy-edit: {error}", file=sys.stderr)
        return Exit.ERROR
    if answer.reason:
        print(f"meatproxy-edit: {answer.status.replace('_', ' ')} ({answer.reason})", file=sys.stderr)
    return EXITS.get(answer.status, Exit.ERROR)


def seconds(text: str) -> int:
    return values.whole_number(1)(text)


def question_for(file: Path, caller: str, purpose: str, note: str, file_name: str | None) -> Question:
    try:
        draft = file.read_text(encoding="utf-8-sig")
    except UnicodeError:
        raise Refused(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
    name = re.sub(r"[^\w.-]", "_", Path(file_name or file).name)[-60:]
    return Question(
        "text", caller, purpose, draft=draft, note=_shortened(note), file_name=name if name.strip(".") else "draft"
    ).checked()


def _shortened(note: str) -> str:
    lines = [line[:MAX_NOTE_COLUMNS] for line in note.splitlines()]
    if len(lines) > MAX_NOTE_LINES:
        lines[MAX_NOTE_LINES - 1 : -1] = [f"[{len(lines) - MAX_NOTE_LINES} more lines]"]
    return "\n".join(lines)
