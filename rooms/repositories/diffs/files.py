"""One changed file, and how its name and lines are made safe to show."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

# What a terminal acts on, what reorders or breaks a line, and bytes that are not UTF-8. A tab is none of these.
_UNSAFE = "\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
UNSAFE_IN_TEXT = re.compile(f"[{_UNSAFE}]|\r(?!\n|\\Z)")
UNSAFE_IN_NAME = re.compile(f"[{_UNSAFE}\t\r\n]")
_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")


class Status(StrEnum):
    ADDED = "added"
    MODIFIED = "modified"
    DELETED = "deleted"
    RENAMED = "renamed"


class Unshown(StrEnum):
    """Why a file is only listed."""

    BINARY = "binary"
    HUGE = "too large"
    LFS = "in Git LFS"
    ODD_NAME = "odd name"
    SPECIAL = "not a readable file"
    REPOSITORY = "a repository of its own"
    TOO_MANY = "too many changes"


class Line(NamedTuple):
    # `+`, `-`, a space, `@` for a hunk's heading, or `\` for git's remark about the line before.
    mark: str
    old: int | None
    new: int | None
    text: str


@dataclass(frozen=True)
class File:
    path: str
    status: Status
    old_path: str = ""
    # As git wrote it, with its header. Bytes that are not UTF-8 are kept as surrogates.
    patch: str = ""
    unshown: Unshown | None = None

    @property
    def name(self) -> str:
        return shown_name(self.path)

    @property
    def old_name(self) -> str:
        return shown_name(self.old_path)

    @cached_property
    def version(self) -> str:
        facts = f"{self.path}\0{self.status}\0{self.unshown}\0{self.patch}"
        return hashlib.sha256(facts.encode(errors="surrogateescape")).hexdigest()[:16]

    @cached_property
    def added(self) -> int:
        return sum(hunks.count("\n+") for _, hunks in self._parts)

    @cached_property
    def removed(self) -> int:
        return sum(hunks.count("\n-") for _, hunks in self._parts)

    @property
    def length(self) -> int:
        """How many `lines` it has."""
        return sum(hunks.removesuffix("\n").count("\n") for _, hunks in self._parts)

    @property
    def remark(self) -> str:
        """What the lines do not say."""
        header = "\n".join(header for header, _ in self._parts)
        if re.search(r"^(index|new file mode) .*\b120000$", header, re.MULTILINE):
            return "symbolic link"
        if mode := re.search(r"^new mode (\d+)", header, re.MULTILINE):
            return "now executable" if mode[1] == "100755" else "no longer executable"
        return ""

    def lines(self) -> Iterator[Line]:
        """Made safe to show."""
        old = new = 0
        for _, hunks in self._parts:
            for line in visible(hunks).split("\n")[1:]:
                mark, text = line[:1], line[1:].removesuffix("\r")
                if heading := _HUNK.match(line):
                    old, new = int(heading[1]), int(heading[2])
                    yield Line("@", None, None, line)
                elif mark:
                    yield Line(mark, old if mark in " -" else None, new if mark in " +" else None, text)
                    old, new = old + (mark in " -"), new + (mark in " +")

    @cached_property
    def _parts(self) -> list[tuple[str, str]]:
        """Each header with its hunks. A file that became a link has two."""
        cut = (part.partition("\n@@ ") for part in sections(self.patch))
        return [(header, start + hunks) for header, start, hunks in cut]


def sections(patch: str) -> list[str]:
    """No line of a file can pass for a header, since each begins with its mark."""
    return [f"diff --git {part}\n" for part in f"\n{patch}".removesuffix("\n").split("\ndiff --git ")[1:]]


def visible(text: str) -> str:
    """With each character that could act on a terminal, or disguise a line, written as its escape."""
    return UNSAFE_IN_TEXT.sub(_escape, text)


def shown_name(path: str) -> str:
    return UNSAFE_IN_NAME.sub(_escape, path)


def _escape(found: re.Match[str]) -> str:
    code = ord(found[0])
    return f"\\x{code & 0xFF:02x}" if 0xDC80 <= code <= 0xDCFF else ascii(found[0])[1:-1]
