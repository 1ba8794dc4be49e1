"""Printing to a terminal: JSON, text that cannot drive the terminal, and tables."""

import json
import re
import sys
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

# Controls other than tab and newline, and the marks that reorder a line.
_UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def as_json(data: object) -> str:
    """Only ASCII, so that nothing in it can act on a terminal."""
    return json.dumps(data)


def harmless(text: str) -> str:
    """The text with whatever could drive a terminal written out, such as `\\x1b`."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def show(text: str) -> None:
    with suppress(BrokenPipeError), open(sys.stdout.fileno(), "w", encoding="utf-8", closefd=False) as out:
        print(harmless(text.removesuffix("\n")), file=out)


def table(rows: Sequence[Mapping[str, str | None]], optional: Collection[str] = ()) -> list[str]:
    """Each row maps a column's title to its cell. An optional column appears only when some row fills it."""
    titles = [title for title in rows[0] if title not in optional or any(row[title] for row in rows)]
    grid = [titles, *([_cell(row[title]) for title in titles] for row in rows)]
    widths = [max(map(width_of, column)) for column in zip(*grid, strict=True)]
    return ["  ".join(map(_padded, cells, widths)).rstrip() for cells in grid]


def _cell(text: str | None) -> str:
    """Escaped here and not only when printed, since that changes its width."""
    return harmless(" ".join((text or "").split())) or "-"


def _padded(cell: str, width: int) -> str:
    return cell + " " * (width - width_of(cell))


def width_of(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text if not unicodedata.combining(c))
