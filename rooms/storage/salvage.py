"""Reading rows straight from a damaged SQLite file. SQL gives up on a whole table for one bad page.

The format is at https://www.sqlite.org/fileformat.html. SQLite's own `.recover` is not part of Python.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, BinaryIO, NamedTuple

from rooms.storage.watch import MAGIC

DEFAULT_PAGE = 4096
FILE_HEADER = 100
LOG_HEADER, FRAME_HEADER = 32, 24
INTERIOR, LEAF = 5, 13
# The bytes that a value of each serial type takes, below those of blobs and text.
WIDTHS = (0, 1, 2, 3, 4, 6, 8, 8, 0, 0)
FLOAT, ZERO, BLOB = 7, 8, 12
UNREADABLE = (ValueError, IndexError, struct.error)


class Row(NamedTuple):
    id: int
    values: list[Any]


class Pages:
    """The file, with the committed pages of its log laid over it."""

    def __init__(self, file: BinaryIO, log: BinaryIO) -> None:
        self._file, self._log = file, log
        header = file.read(FILE_HEADER)
        size = _number(header, 16, 2) if header.startswith(MAGIC) else 0
        self.size = size if size >= 512 and size.bit_count() == 1 else 65536 if size == 1 else DEFAULT_PAGE
        self._logged = self._committed_frames()
        self.numbers = range(1, max([-(-file.seek(0, 2) // self.size), *self._logged]) + 1)
        self._visited: set[int] = set()
        # Counts the pages and rows that could not be read.
        self.failures = 0

    def leaves_under(self, root: int) -> list[int]:
        leaves, due = [], [root]
        while due:
            number = due.pop()
            page, start = self._page(number), _start(number)
            try:
                if number in self._visited or page[start] not in (INTERIOR, LEAF):
                    raise ValueError("not a page of this table")
                self._visited.add(number)
                if page[start] == LEAF:
                    leaves.append(number)
                else:
                    due += [_number(page, at, 4) for at in (start + 8, *reversed(_cells(page, start, 12)))]
            except UNREADABLE:
                self.failures += 1
        return leaves

    def stray_leaves(self) -> list[int]:
        """Those that no table has led to, and that were in use."""
        taken = self._visited | self._free()
        return [n for n in self.numbers if n not in taken and self._page(n)[_start(n) :][:1] == bytes([LEAF])]

    def rows_on(self, leaf: int) -> Iterator[Row]:
        page = self._page(leaf)
        cells = _cells(page, _start(leaf), 8)
        self.failures += not cells and len(page) < self.size
        for at in cells:
            try:
                length, at = _varint(page, at)
                row_id, at = _varint(page, at)
                yield Row(row_id, _values(self._payload(page, at, length)))
            except UNREADABLE:
                self.failures += 1

    def _page(self, number: int) -> bytes:
        source = self._log if number in self._logged else self._file
        source.seek(self._logged.get(number, max(number - 1, 0) * self.size))
        with suppress(OSError):  # A bad sector.
            return source.read(self.size) if number else b""
        return b""

    def _committed_frames(self) -> dict[int, int]:
        """Where in the log each page's newest version is. Frames with another salt are from before it was reused."""
        salt = self._log.read(LOG_HEADER)[16:24]
        committed: dict[int, int] = {}
        pending: dict[int, int] = {}
        while len(frame := self._log.read(FRAME_HEADER + self.size)) == FRAME_HEADER + self.size:
            if frame[8:16] != salt:
                break
            pending[_number(frame, 0, 4)] = self._log.tell() - self.size
            if _number(frame, 4, 4):
                committed |= pending
                pending = {}
        return committed

    def _free(self) -> set[int]:
        """Deleted rows can still stand on these."""
        free: set[int] = set()
        trunk = _number(self._page(1), 32, 4)
        while trunk in self.numbers and trunk not in free:
            page = self._page(trunk)
            count = min(_number(page, 4, 4), self.size // 4)
            free |= {trunk, *(_number(page, 8 + 4 * index, 4) for index in range(count))}
            trunk = _number(page, 0, 4)
        return free

    def _payload(self, page: bytes, at: int, length: int) -> bytes:
        """A long row goes on in a chain of other pages."""
        most, least = self.size - 35, (self.size - 12) * 32 // 255 - 23
        spilled = least + (length - least) % (self.size - 4)
        here = length if length <= most else spilled if spilled <= most else least
        payload, following, chain = bytearray(page[at : at + here]), _number(page, at + here, 4), set()
        while here < length > len(payload) and following not in chain:
            chain.add(following)
            payload += (page := self._page(following))[4:]
            following = _number(page, 0, 4)
        if len(payload) < length:
            raise ValueError("the row is cut short")
        return bytes(payload[:length])


def _start(number: int) -> int:
    return FILE_HEADER if number == 1 else 0


def _number(data: bytes, at: int, width: int) -> int:
    return int.from_bytes(data[at : at + width])


def _cells(page: bytes, start: int, header: int) -> list[int]:
    count = min(_number(page, start + 3, 2), len(page) // 2)
    return [_number(page, start + header + 2 * index, 2) for index in range(count)]


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for end in range(at + 1, at + 9):
        value = value << 7 | data[end - 1] & 0x7F
        if data[end - 1] < 0x80:
            return value, end
    raise ValueError("no length or id of ours is that large")


def _values(record: bytes) -> list[Any]:
    body, at = _varint(record, 0)
    values: list[Any] = []
    end_of_header = body
    while at < end_of_header:
        kind, at = _varint(record, at)
        width = (kind - BLOB) // 2 if kind >= BLOB else WIDTHS[kind]
        values.append(_value(kind, record[body : body + width]))
        body += width
    if body != len(record):
        raise ValueError("the values do not fill the row")
    return values


def _value(kind: int, data: bytes) -> Any:
    if kind >= BLOB:
        return data.decode(errors="replace").replace("\0", "\ufffd") if kind % 2 else data
    if kind == FLOAT:
        return struct.unpack(">d", data)[0]
    return kind - ZERO if kind >= ZERO else int.from_bytes(data, signed=True) if kind else None
