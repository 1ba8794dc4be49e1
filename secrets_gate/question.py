"""What the human is asked. The window shows this one object and the attendant runs it, so the two cannot differ."""

import json
import shlex
import textwrap
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from rooms.home import limits
from rooms.home.refused import Refused

Kind = Literal["secret", "text", "confirm"]

WIDTH = 88  # Columns, where a window has no width of its own. It fits a small laptop screen in any dialog font.
MAX_LINES = 200  # Nobody reads more than this before approving it.
MAX_SECRET_BYTES = 16 * 1024  # Room for a private key with its certificate. Redaction time grows with it.
MAX_ESCAPED_BYTES = limits.RESULT_BYTES - 1_000  # The rest is for the other fields of a result.
INDENT = " " * 10

LABELS = {"secret": "SECRET", "text": "SHARED", "confirm": "CONFIRM"}
PROMISES = {
    "secret": "what you enter is used for this command, and hidden from the agent.",
    "text": "what you leave here is sent to the agent. No secrets.",
    "confirm": "nothing happens unless you allow it.",
}


class Question(NamedTuple):
    kind: Kind
    caller: str
    purpose: str
    argv: Sequence[str] = ()
    cwd: str = ""
    via: str = ""  # stdin, env, sudo or askpass
    env_name: str = ""
    host: Mapping[str, str] = {}  # name, address, port, login and key, when the command runs over ssh
    facts: Mapping[str, str] = {}
    warnings: Sequence[str] = ()
    draft: str = ""
    note: str = ""
    file_name: str = "draft.md"

    @property
    def label(self) -> str:
        return LABELS[self.kind]

    @property
    def title(self) -> str:
        """Never holds an agent's words: tmux runs commands that it finds in a title."""
        return f"Meat Proxy: {self.label}"

    @property
    def prompt(self) -> str:
        if self.kind == "confirm":
            return "Type yes to allow it:"
        return "Password (hidden):" if self.via in ("sudo", "askpass") else "Secret (hidden):"

    @property
    def summary(self) -> str:
        """One line for a list of requests."""
        words = ["sudo", *self.argv] if self.via == "sudo" else self.argv
        line = " ".join(map(quoted, words)) or visible(" ".join(self.purpose.split()))
        line = f"{self.host['name']}: {line}" if self.host else line
        return line if len(line) <= WIDTH else f"{line[: WIDTH - 1]}…"

    def lines(self, width: int = WIDTH) -> list[str]:
        """All that a window shows. Only our own labels start a line, so no text can pass for another field."""
        lines = textwrap.wrap(f"{self.label}: {PROMISES[self.kind]}", width)
        lines += ["", *_field("Asked by", self.caller, width)]
        if self.kind == "confirm":
            lines += _field("Wants to", self.purpose, width)
        elif self.purpose:
            lines += _field("Why", f'"{" ".join(self.purpose.split())}" (its own words)', width)
        for position, argument in enumerate(self.argv):
            lines += _literal("" if position else "Command", argument, width)
        if self.cwd:
            lines += _literal("Folder", self.cwd, width)
        if self.host:
            lines += _field("Host", "{name} ({address}, port {port}), over ssh".format_map(self.host), width)
            lines += _field("Login", self.host["login"], width)
        for label, fact in self.facts.items():
            lines += _field(label, fact, width)
        if self.via:
            lines += _field("Value", self._delivery(), width)
        for warning in self.warnings:
            lines += _field("WARNING", warning, width)
        if self.note:
            lines.append("")
            for line in self.note.splitlines():
                lines += [f"| {piece}" for piece in _fold(visible(line.expandtabs()), width - 2)]
        return lines

    def _delivery(self) -> str:
        if self.via == "env":
            return f"goes into the command's environment as {self.env_name}"
        if self.via == "sudo":
            return "is read by sudo, never by the command. If sudo needs no password, any text approves the command."
        if self.via == "askpass":
            return "is read by sudo, never by the command"
        return "goes to the command's standard input"

    def checked(self) -> "Question":
        """Itself, if a window can show it in full."""
        written = sum(map(len, (self.purpose, self.cwd, self.note, *self.argv))) + len(self.argv)
        if written > MAX_LINES * WIDTH or len(self.lines()) > MAX_LINES:
            raise Refused(
                f"this request is too long to show in full (over {MAX_LINES} lines, at one argument a line). "
                "Shorten the purpose or the command."
            )
        check_text(self.draft, "the draft")
        return self


def check_text(text: str, name: str) -> None:
    if len(text.encode(errors="replace")) > limits.BODY_BYTES:
        raise Refused(f"{name} is over {limits.BODY_BYTES // 1024} KiB. Send it in smaller parts.")
    if len(json.dumps(text, ensure_ascii=False).encode(errors="replace")) > MAX_ESCAPED_BYTES:
        raise Refused(f"{name} is too long once its quotes and line breaks are escaped. Send it in smaller parts.")
    if "\0" in text:
        raise Refused(f"{name} holds a NUL character, so it is not plain text. Send it as UTF-8 text.")


def visible(text: str) -> str:
    """Spell out each character that could hide, move or reorder what a window shows."""
    return "".join(letter if letter.isprintable() else letter.encode("unicode_escape").decode() for letter in text)


def quoted(argument: str) -> str:
    """One argument as a shell would need it, so that a real line break and a written `\\n` look different."""
    if argument.isprintable():
        return shlex.quote(argument)
    return "$'" + visible(argument.replace("\\", "\\\\").replace("'", "\\'")) + "'"


def _field(label: str, text: str, width: int) -> list[str]:
    room = width - len(INDENT)
    return _labelled(label, [piece for line in textwrap.wrap(visible(text), room) for piece in _fold(line, room)])


def _literal(label: str, argument: str, width: int) -> list[str]:
    first, *rest = _fold(quoted(argument), width - len(INDENT) - 4)
    return _labelled(label, [first, *(f"... {piece}" for piece in rest)])


def _labelled(label: str, lines: list[str]) -> list[str]:
    head = f"{label}: ".ljust(len(INDENT)) if label else INDENT
    return [(INDENT if number else head) + line for number, line in enumerate(lines)]


def _fold(text: str, columns: int) -> list[str]:
    """Cut text into pieces that fit, dropping nothing. East Asian letters take two columns."""
    pieces, used = [""], 0
    for letter in text:
        size = 2 if unicodedata.east_asian_width(letter) in "WF" else 1
        if used + size > columns and used:
            pieces.append("")
            used = 0
        pieces[-1] += letter
        used += size
    return pieces
