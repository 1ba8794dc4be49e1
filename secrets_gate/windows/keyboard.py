"""Reads one value from a raw terminal. getpass would leave the later lines of a paste to the pane underneath."""

import os
import re
import select
import socket
import sys
import time
from collections.abc import Callable

from secrets_gate.windows.contract import QUIET_S

PASTE_ON, PASTE_OFF = "\x1b[?2004h", "\x1b[?2004l"
PASTE_START, PASTE_END = b"\x1b[200~", b"\x1b[201~"
ESCAPE, CTRL_C, CTRL_D, CTRL_U, CTRL_Y = b"\x1b", b"\x03", b"\x04", b"\x15", b"\x19"
BACKSPACE = (b"\x7f", b"\x08")
ENTER = (b"\r", b"\n", b"\r\n")
KEY = re.compile(rb"\x1b\[[0-?]*[ -/]*[@-~]|\x1bO.|\r\n|.", re.DOTALL)
UNFINISHED_KEY = re.compile(rb"\x1b(\[[0-?]*[ -/]*|O)?")
SEQUENCE_S = 0.2  # The rest of an arrow key's bytes come within this. Otherwise it was the Esc key.


class Keyboard:
    def __init__(self, relay: socket.socket) -> None:
        self._relay = relay
        self._unread = b""

    def discard_until_quiet(self, seconds: float) -> None:
        while self._fill(seconds):
            self._unread = b""

    def wait_for_chord(self) -> bool:
        """Drop every key up to the chord. False for a refusal. Neither counts in the middle of typing or a paste."""
        typed_at = -QUIET_S
        while True:
            key = self._key()
            if key not in (CTRL_Y, ESCAPE, CTRL_C) or (key == ESCAPE and self._unread):  # That is Alt and a key.
                typed_at = time.monotonic()
            elif time.monotonic() - typed_at >= QUIET_S:
                return key == CTRL_Y

    def read_line(self, echo: Callable[[str], None]) -> str | None:
        """The value up to Enter, or None for a refusal. A line break inside a paste is part of the value."""
        typed, pasting = b"", False
        while True:
            if not self._unread:
                echo(typed.decode(errors="ignore"))
            key = self._key()
            if key in (PASTE_START, PASTE_END):
                pasting = key == PASTE_START
            elif key in ENTER:
                # A terminal that does not mark pastes gives itself away by sending more straight after a line.
                if not pasting and not self._more_text_follows():
                    return typed.decode()
                typed += b"\n"
            elif pasting or key == b"\t" or (key >= b" " and key not in BACKSPACE):
                typed += key
            elif key in (ESCAPE, CTRL_C, CTRL_D):
                return None
            elif key in BACKSPACE:
                typed = typed.decode(errors="ignore")[:-1].encode()
            elif key == CTRL_U:
                typed = b""

    def _more_text_follows(self) -> bool:
        while not self._unread.strip(b"\r\n"):
            if not self._fill(QUIET_S):
                return False
        return True

    def _key(self) -> bytes:
        if not self._unread:
            self._fill(None)
        while UNFINISHED_KEY.fullmatch(self._unread) and self._fill(SEQUENCE_S):
            pass
        key = KEY.match(self._unread)
        assert key
        self._unread = self._unread[key.end() :]
        return key[0]

    def _fill(self, seconds: float | None) -> bool:
        ready = select.select([sys.stdin, self._relay], [], [], seconds)[0]
        if not ready:
            return False
        if self._relay in ready or not (keys := os.read(sys.stdin.fileno(), 4096)):
            sys.exit()  # The request is over, or the window was closed.
        self._unread += keys
        return True
