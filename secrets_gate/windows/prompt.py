"""The program inside a tmux popup or a terminal. Its one argument is the relay's socket; it leaves when that closes."""

import json
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import tty
from pathlib import Path

from secrets_gate.processes import TICK_S, guard_memory, unwind_on_signals
from secrets_gate.question import Question
from secrets_gate.windows import form
from secrets_gate.windows.contract import QUIET_S
from secrets_gate.windows.keyboard import PASTE_OFF, PASTE_ON, Keyboard

CLEAR, LOUD, PLAIN = "\x1b[H\x1b[2J", "\x1b[1m", "\x1b[0m"
MIN_COLUMNS = 24  # The label column and a few letters.


def main(path: Path) -> None:
    guard_memory()
    unwind_on_signals()
    with socket.socket(socket.AF_UNIX) as relay:
        relay.connect(str(path))
        try:
            request = json.loads(relay.makefile("rb").readline())
            question = Question(**request["question"])
            _draw(f"\x1b]2;{question.title}\a")
            try:
                editor = request["editor"]
                answer = {"value": edit(question, editor, path.parent, relay) if editor else ask(question, relay)}
            except UnicodeError:
                answer = {"failed": "the answer was not UTF-8 text"}
            except OSError as error:
                answer = {"failed": f"the window broke: {error.strerror}"}
            relay.sendall(json.dumps(answer).encode() + b"\n")
        finally:
            shutil.rmtree(path.parent, ignore_errors=True)  # Whoever asked may have been killed.


def ask(question: Question, relay: socket.socket) -> str | None:
    tty.setraw(sys.stdin)
    keyboard = Keyboard(relay)
    columns, rows = os.get_terminal_size()
    lines = question.lines(max(columns - 1, MIN_COLUMNS))
    page = max(rows - 4, 1)
    _draw(PASTE_ON)
    try:
        for first in range(0, len(lines), page):
            _draw(CLEAR + "".join(_styled(line, question) + "\r\n" for line in lines[first : first + page]))
            keyboard.discard_until_quiet(QUIET_S)
            if unread := len(lines[first + page :]):
                _draw(f"\r\n{LOUD}{unread} more lines. Enter shows them, Esc refuses.{PLAIN}")
                if keyboard.read_line(lambda typed: None) is None:
                    return None

        def echo(typed: str) -> None:
            shown = "*" * min(len(typed), 12) if question.kind == "secret" else typed[-12:].replace("\n", " ")
            _draw(f"\r\x1b[K{LOUD}{question.prompt}{PLAIN} {shown}")

        _draw("\r\nEnter sends. Esc refuses.\r\n")
        return keyboard.read_line(echo)
    finally:
        _draw(PASTE_OFF)


def edit(question: Question, editor: list[str], folder: Path, relay: socket.socket) -> str | None:
    file = folder / "text" / ("secret" if question.kind == "secret" else question.file_name)
    file.parent.mkdir(mode=0o700)
    file.touch(mode=0o600)
    file.write_text(form.answer_first(question), encoding="utf-8", errors="replace")
    tty.setcbreak(sys.stdin)
    _draw(f"{question.title}\r\n")
    Keyboard(relay).discard_until_quiet(QUIET_S)
    signal.signal(signal.SIGINT, lambda number, frame: None)  # Ctrl-C and Emacs's Ctrl-G are the editor's.
    process = subprocess.Popen([*editor, str(file)], cwd=file.parent)
    try:
        while process.poll() is None:
            if select.select([relay], [], [], TICK_S)[0]:
                return None
    finally:
        process.kill()  # Given the chance, an editor saves a rescue copy.
        process.wait()
    return None if process.returncode else form.read_answer_first(question, file.read_text(encoding="utf-8-sig"))


def _styled(line: str, question: Question) -> str:
    return f"{LOUD}{line}{PLAIN}" if line.startswith((question.label, "WARNING")) else line


def _draw(text: str) -> None:
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
