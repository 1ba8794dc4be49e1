"""Tables. markdown-it's own cut a row at a pipe in code, drop its extra cells, and pad every short row."""

import re

from markdown_it.rules_block import StateBlock

from meatproxy_site.board.markup import blocks, inline

_DASHES = re.compile(r":?-+:?")
_BORDER = re.compile(rf"{inline.CODE}|(?<!\\)(?P<pipe>\|)")
_ALIGNMENTS = {(True, True): ' class="align-center"', (False, True): ' class="align-right"'}


def rule(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    if line + 1 >= end or state.is_code_block(line) or state.sCount[line + 1] < state.blkIndent:
        return False
    head, ruler = blocks.line_at(state, line), blocks.line_at(state, line + 1)
    if "|" not in head or "|" not in ruler:
        return False
    columns = _cells(ruler)
    if not columns or not all(map(_DASHES.fullmatch, columns)) or len(_cells(head)) != len(columns):
        return False
    if not silent:
        rows = blocks.lines_while(state, line + 2, end, lambda text: "|" in text)
        blocks.push_html(state, _html(head, ruler, rows))
    return True


def _html(head: str, ruler: str, rows: list[str]) -> str:
    written, columns = "\n".join([head, ruler, *rows]), _cells(ruler)
    # A browser lays out the whole grid, also the cells that nobody wrote.
    if len(columns) * len(rows) > len(written):
        return f"<pre><code>{inline.plain(written)}</code></pre>"
    alignments = [_ALIGNMENTS.get((dashes[0] == ":", dashes[-1] == ":"), "") for dashes in columns]
    body = "".join(_row(row, "td", alignments) for row in rows)
    return f'<table tabindex="0"><thead>{_row(head, "th", alignments)}</thead><tbody>{body}</tbody></table>'


def _row(row: str, tag: str, alignments: list[str]) -> str:
    cells = _cells(row)
    if len(cells) > len(alignments):  # One of its pipes is no border, and there is no telling which.
        return f'<tr><td colspan="{len(alignments)}">{inline.render(row)}</td></tr>\n'
    html = (f"<{tag}{align}>{inline.render(cell)}</{tag}>" for cell, align in zip(cells, alignments, strict=False))
    return f"<tr>{''.join(html)}</tr>\n"


def _cells(row: str) -> list[str]:
    borders = [match.start() for match in _BORDER.finditer(row) if match["pipe"]]
    cells = [row[start + 1 : end].strip() for start, end in zip([-1, *borders], [*borders, len(row)], strict=True)]
    return cells[not cells[0] : len(cells) - (not cells[-1])]
