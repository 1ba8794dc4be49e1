"""Reading a transcript of any size from either end, in bounded memory, while its chat writes to it."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Row = dict[str, Any]

BLOCK_BYTES = 256 * 1024
# A longer line is a tool's output or an image, never text that a model wrote. It is skipped unread.
LINE_BYTES = 16 * 2**20
# How far back one read goes, so that a transcript made of tool output cannot stall it.
SCAN_BYTES = 256 * 2**20


@dataclass
class Unread:
    """What a read has had to leave out so far."""

    too_long: int = 0
    beyond_reach: bool = False
    # It continues a file that is gone.
    lacks_its_start: bool = False


def newest_first(
    file: Path,
    needles: tuple[bytes, ...],
    limit: int = SCAN_BYTES,
    unread: Unread | None = None,
    end: int | None = None,
) -> Iterator[Row]:
    """The rows in the last `limit` bytes, or those before `end`. Only lines that hold a needle are parsed."""
    for line in _lines_backwards(file, limit, unread or Unread(), end):
        if row := _parse(line, needles):
            yield row


def oldest_first(file: Path, needles: tuple[bytes, ...], start: int = 0) -> Iterator[tuple[Row | None, int]]:
    """Each finished line from `start` on: its row, if it is a wanted one, and where the next line begins."""
    with file.open("rb") as stream:
        stream.seek(start)
        while line := stream.readline(LINE_BYTES):
            if len(line) < LINE_BYTES and not line.endswith(b"\n"):
                return  # Still being written.
            yield _parse(line, needles), stream.tell()


def _lines_backwards(file: Path, limit: int, unread: Unread, end: int | None) -> Iterator[bytes]:
    with file.open("rb", buffering=0) as stream:
        size = stream.seek(0, os.SEEK_END)
        position = line_end = size if end is None else min(max(end, 0), size)
        floor = max(0, position - limit)
        while position > floor:
            size = min(BLOCK_BYTES, position - floor)
            position = stream.seek(position - size)
            block = stream.read(size)
            cut = len(block)
            while (cut := block.rfind(b"\n", 0, cut)) >= 0 or position == 0:
                start = position + cut + 1
                if line_end <= position + size:
                    yield block[cut + 1 : line_end - position]
                elif line_end - start <= LINE_BYTES:
                    stream.seek(start)
                    yield stream.read(line_end - start)
                else:
                    unread.too_long += 1
                line_end = start - 1
                if cut < 0:
                    break
        unread.beyond_reach = floor > 0


def _parse(line: bytes, needles: tuple[bytes, ...]) -> Row | None:
    if not any(needle in line for needle in needles):
        return None
    try:
        row = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) else None
