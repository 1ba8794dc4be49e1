"""Lines for a person's eyes. Colour is added here and only here, after each piece has been made harmless."""

import os
import shutil
import sys
import textwrap
from collections.abc import Iterable
from enum import StrEnum
from zlib import crc32

from meatproxy_site.cli.output import harmless, width_of


class Style(StrEnum):
    PLAIN = ""
    STRONG = "1"
    FAINT = "2"
    URGENT = "1;33"
    COMMAND = "36"
    GOOD = "32"


Piece = str | tuple[str, str]
Line = list[Piece]

# Green, blue, magenta and cyan can be read on a light ground and on a dark one.
NAME_COLOURS = ("1;32", "1;34", "1;35", "1;36")
# For a pipe, and for a terminal that does not say.
USUAL_SIZE = (100, 40)
# Narrower than this, wrapping helps nobody.
LEAST_COLUMNS = 20


def size() -> os.terminal_size:
    return shutil.get_terminal_size(USUAL_SIZE)


def name(text: str) -> Piece:
    return text, NAME_COLOURS[crc32(text.casefold().encode(errors="replace")) % len(NAME_COLOURS)]


def wrapped(text: str, margin: int) -> list[str]:
    """In a terminal, no line is left to spill over to the left edge, where it could pass for one of ours."""
    lines = harmless(text).expandtabs(4).splitlines()
    if not sys.stdout.isatty():
        return lines
    columns = max(size().columns - margin, LEAST_COLUMNS)
    return [piece for line in lines for piece in _wrap(line, columns)]


def _wrap(line: str, columns: int) -> list[str]:
    pieces = textwrap.wrap(line, columns, break_on_hyphens=False) or [""]
    is_too_wide = any(width_of(piece) > columns for piece in pieces)  # An East Asian letter takes two columns.
    return textwrap.wrap(line, columns // 2) if is_too_wide else pieces


def clipped(line: Line) -> Line:
    """Cut to one row of the screen."""
    left, kept = size().columns - 1, Line()
    for text, style in map(_flat, line):
        if width_of(text) > left:
            text = text[:left]
            while width_of(text) > left:
                text = text[:-1]
            return [*kept, (f"{text}…", style)]
        left -= width_of(text)
        kept.append((text, style))
    return kept


def show(lines: Iterable[Line]) -> None:
    """Raises BrokenPipeError once nobody reads."""
    has_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM", "dumb") != "dumb"
    with open(sys.stdout.fileno(), "w", encoding="utf-8", errors="replace", closefd=False) as out:
        for line in lines:
            pieces = (
                f"\x1b[{style}m{text}\x1b[m" if style and has_colour else text for text, style in map(_flat, line)
            )
            print("".join(pieces).rstrip(), file=out)


def _flat(piece: Piece) -> tuple[str, str]:
    text, style = (piece, Style.PLAIN) if isinstance(piece, str) else piece
    return " ".join(harmless(text).replace("\t", " ").splitlines()), style
