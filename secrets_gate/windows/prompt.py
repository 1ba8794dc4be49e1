"""The program inside a tmux popup or a terminal. Its one argument is the relay's socket; it leaves when that closes."""

import json
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import termios
import time
import tty
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from secrets_gate.question import Question
from secrets_gate.runwindows.processes import TICK_S, guard_memory, unwind_on_signals
from secrets_gate.windows import form
from secrets_gate.windows.contract import CHORD, QUIET_S, UNLOCKED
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
            except termios.error:
                return  # The window was closed.
            except OSError as error:
                answer = {"failed": f"the window broke: {error.strerror}"}
            relay.sendall(json.dumps(answer).encode() + b"\n")
        finally:
            shutil.rmtree(path.parent, ignore_errors=True)  # Whoever asked may have been killed.


def ask(question: Question, relay: socket.socket) -> str | None:
    keyboard = Keyboard(relay)
    pages = _pages(question)
    with _raw_terminal():
        if not _unlock(pages[0], "to answer", keyboard, relay):
            return None
        for number, page in enumerate(pages, 1):
            _show(page)
            if unread := sum(map(len, pages[number:])):
                _draw(f"\r\n{LOUD}{unread} more lines. Enter shows them, Esc refuses.{PLAIN}")
                if keyboard.read_line(lambda typed: None) is None:
                    return None

        def echo(typed: str) -> None:
            shown = "*" * min(len(typed), 12) if question.kind == "secret" else typed[-12:].replace("\n", " ")
            _draw(f"\r\x1b[K{LOUD}{question.prompt}{PLAIN} {shown}")

        _draw("\r\nEnter sends. Esc refuses.\r\n")
        return keyboard.read_line(echo)


def edit(question: Question, editor: list[str], folder: Path, relay: socket.socket) -> str | None:
    with _raw_terminal():
        if not _unlock(_pages(question)[0], "to open your editor", Keyboard(relay), relay):
            return None
    _draw(f"{CLEAR}{question.title}\r\n")
    file = folder / "text" / ("secret" if question.kind == "secret" else question.file_name)
    file.parent.mkdir(mode=0o700)
    file.touch(mode=0o600)
    file.write_text(form.answer_first(question), encoding="utf-8", errors="replace")
    # Editors exit with 0 whether or not they saved. Only the file's time tells, and a disk may count it in seconds.
    written = int(time.time()) - 60
    os.utime(file, (written, written))
    signal.signal(signal.SIGINT, lambda number, frame: None)  # Ctrl-C and Emacs's Ctrl-G are the editor's.
    process = subprocess.Popen([*editor, str(file)], cwd=file.parent)
    try:
        while process.poll() is None:
            if select.select([relay], [], [], TICK_S)[0]:
                return None
    finally:
        process.kill()  # Given the chance, an editor saves a rescue copy.
        process.wait()
    if process.returncode or file.stat().st_mtime == written:
        return None
    return form.read_answer_first(question, file.read_text(encoding="utf-8-sig"))


def _unlock(page: list[str], purpose: str, keyboard: Keyboard, relay: socket.socket) -> bool:
    _show(page)
    keyboard.discard_until_quiet(QUIET_S)
    _draw(f"\r\n{LOUD}Press {CHORD} {purpose}.{PLAIN} Esc refuses. Other keys are ignored.")
    if unlocked := keyboard.wait_for_chord():
        relay.sendall(UNLOCKED)
    return unlocked


@contextmanager
def _raw_terminal() -> Iterator[None]:
    before = termios.tcgetattr(sys.stdin)
    tty.setraw(sys.stdin)
    _draw(PASTE_ON)
    try:
        yield
    finally:
        _draw(PASTE_OFF)
        termios.tcsetattr(sys.stdin, termios.TCSANOW, before)


def _pages(question: Question) -> list[list[str]]:
    columns, rows = os.get_terminal_size()
    plain = question.lines(max(columns - 1, MIN_COLUMNS))
    lines = [f"{LOUD}{line}{PLAIN}" if line.startswith((question.label, "WARNING")) else line for line in plain]
    height = max(rows - 4, 1)
    return [lines[first : first + height] for first in range(0, len(lines), height)]


def _show(page: list[str]) -> None:
    _draw(CLEAR + "".join(f"{line}\r\n" for line in page))


def _draw(text: str) -> None:
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
