"""A file's diff as highlighted rows."""

import re
import time
from collections.abc import Iterable, Iterator
from functools import cache
from html import escape
from itertools import groupby, islice, pairwise, takewhile
from pathlib import PurePosixPath

from django.utils.safestring import SafeString, mark_safe
from pygments.lexer import Lexer
from pygments.lexers import get_all_lexers, get_lexer_by_name
from pygments.token import STANDARD_TYPES

from meatproxy_site.board.markup.fences import LANGUAGES
from rooms.repositories.diffs import texts
from rooms.repositories.diffs.files import File, Line

# More than a browser lays out quickly, or than anyone reads on a page.
MAX_ROWS = 5_000
# A lexer holds the interpreter, and some take time by the square of their input. Past these, the text stays plain.
LEXED_CHARACTERS, LEXED_LINE = 12_000, 400
KINDS = {"+": "added", "-": "removed", " ": "same"}

# Pygments' class, and the text.
Piece = tuple[str, str]


def render(file: File, highlight_until: float) -> SafeString:
    lines = [line._replace(text=texts.cut(line.text)) for line in islice(file.lines(), MAX_ROWS + 1)]
    rows: list[str] = []
    for is_heading, run in groupby(lines[:MAX_ROWS], lambda line: line.mark == "@"):
        if is_heading:
            rows += (f'<div class="diff-hunk">{escape(line.text)}</div>' for line in run)
        else:
            rows += _hunk(list(run), _lexer_for(file.path), highlight_until)
    if len(lines) > MAX_ROWS:
        rows.append(f'<p class="diff-remark">Only {MAX_ROWS:,} lines are shown. meat-proxy changes prints all.</p>')
    # A file is one stop for the Tab key.
    return mark_safe("".join(rows).replace('<button tabindex="-1"', '<button tabindex="0"', 1))


def _hunk(lines: list[Line], lexer: Lexer | None, highlight_until: float) -> Iterator[str]:
    """Each side is lexed by itself, since the two mixed are not a program."""
    old = _pieces([line.text for line in lines if line.old], lexer, highlight_until)
    new = _pieces([line.text for line in lines if line.new], lexer, highlight_until)
    edits = _edits(lines)
    for place, line in enumerate(lines):
        if line.mark not in KINDS:
            yield f'<div class="diff-remark">{escape(line.text.strip())}</div>'
            continue
        before, after = next(old) if line.old else [], next(new) if line.new else []
        code, number = _code(after if line.new else before, *edits.get(place, (0, 0))), line.new or line.old
        label = f"Comment on {'' if line.mark == ' ' else KINDS[line.mark] + ' '}line {number}"
        yield (
            f'<div class="diff-row {KINDS[line.mark]}" data-line="{number}">'
            f'<button tabindex="-1" aria-label="{label}"><span>{line.old or ""}</span> <span>{line.new or ""}</span>'
            f"</button><code>{code}</code></div>"
        )


def _pieces(lines: list[str], lexer: Lexer | None, highlight_until: float) -> Iterator[list[Piece]]:
    for stretch in _stretches(lines):
        lexed: list[list[Piece]] = [[]]
        if lexer and time.monotonic() < highlight_until:
            for kind, text in lexer.get_tokens("".join(f"{line[:LEXED_LINE]}\n" for line in stretch)):
                first, *rest = text.split("\n")
                lexed[-1].append((STANDARD_TYPES.get(kind, ""), first))
                lexed += ([(STANDARD_TYPES.get(kind, ""), part)] for part in rest)
        for number, line in enumerate(stretch):
            pieces = lexed[number] if number < len(lexed) else []
            # Whatever a lexer makes of a line, the reader sees the line.
            yield pieces if "".join(text for _, text in pieces) == line else [("", line)]


def _stretches(lines: list[str]) -> Iterator[list[str]]:
    start = size = 0
    for end, line in enumerate(lines, 1):
        size += min(len(line), LEXED_LINE) + 1
        if size >= LEXED_CHARACTERS or end == len(lines):
            yield lines[start:end]
            start, size = end, 0


def _edits(lines: list[Line]) -> dict[int, tuple[int, int]]:
    """Where lines were replaced one for one, and mostly kept: the part of each that differs."""
    runs = [list(run) for _, run in groupby(range(len(lines)), lambda place: lines[place].mark)]
    found: dict[int, tuple[int, int]] = {}
    for removed, added in pairwise(runs):
        if (lines[removed[0]].mark, lines[added[0]].mark, len(removed)) == ("-", "+", len(added)):
            for pair in zip(removed, added, strict=True):
                both = [lines[place].text for place in pair]
                start = _shared(*both)
                end = _shared(*(text[start:][::-1] for text in both))
                if start + end > min(map(len, both)) / 2:
                    found |= {place: (start, len(lines[place].text) - end) for place in pair}
    return found


def _shared(*lines: str) -> int:
    """The length of the whole words and marks that they all begin with."""
    words = zip(*(re.findall(r"\w+|\W", line) for line in lines), strict=False)
    return sum(len(same[0]) for same in takewhile(lambda each: len(set(each)) == 1, words))


def _code(pieces: Iterable[Piece], start: int, end: int) -> str:
    html, at = [], 0
    for kind, text in pieces:
        first, last = max(start - at, 0), max(end - at, 0)
        marked = text[first:last] and f"<mark>{escape(text[first:last])}</mark>"
        inner = f"{escape(text[:first])}{marked}{escape(text[last:])}"
        html.append(f'<span class="{kind}">{inner}</span>' if kind not in ("", "n", "p", "w", "o") and text else inner)
        at += len(text)
    return "".join(html)


def _lexer_for(path: str) -> Lexer | None:
    language = _languages().get(f"*{PurePosixPath(path).suffix.lower()}")
    return _lexer(language) if language else None


@cache
def _languages() -> dict[str, str]:
    """By the pattern of their files, such as `*.py`."""
    known = ((names[0], patterns) for _, names, patterns, _ in get_all_lexers(plugins=False) if LANGUAGES & set(names))
    return {pattern: name for name, patterns in known for pattern in patterns}


@cache
def _lexer(language: str) -> Lexer:
    return get_lexer_by_name(language, stripnl=False)
