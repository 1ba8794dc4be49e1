"""Columns in a terminal, for the verbs that take --table."""

import unicodedata
from collections.abc import Collection, Mapping, Sequence

from meatproxy_site.cli import shell


def lines(rows: Sequence[Mapping[str, str | None]], optional: Collection[str] = ()) -> list[str]:
    """Each row maps a column's title to its cell. An optional column appears only when some row fills it."""
    titles = [title for title in rows[0] if title not in optional or any(row[title] for row in rows)]
    grid = [titles, *([_cell(row[title]) for title in titles] for row in rows)]
    widths = [max(map(_width, column)) for column in zip(*grid, strict=True)]
    return ["  ".join(map(_padded, cells, widths)).rstrip() for cells in grid]


def _cell(text: str | None) -> str:
    """Escaped here and not only when printed, since that changes its width."""
    return shell.harmless(" ".join((text or "").split())) or "-"


def _padded(cell: str, width: int) -> str:
    return cell + " " * (width - _width(cell))


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text if not unicodedata.combining(c))
