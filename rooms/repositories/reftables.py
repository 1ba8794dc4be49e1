"""HEAD in a repository that keeps its refs in reftables. The format is git's Documentation/technical/reftable."""

from pathlib import Path

HEADER_BYTES = {b"REFT\x01": 24, b"REFT\x02": 28}
SYMBOLIC = 3
# Names are sorted, so HEAD comes before all of refs/, behind at most a few others such as AUTO_MERGE.
READ_BYTES = 4096


def head(folder: Path) -> str:
    """As a HEAD file would have it: `ref: ` and a name, or a commit's id. Empty if it cannot be read."""
    try:
        newest_first = reversed(_start_of(folder / "tables.list").decode().split())
        return next(filter(None, (_head_in(_start_of(folder / name)) for name in newest_first)), "")
    except (OSError, ValueError, LookupError):  # Git may be merging its tables just now.
        return ""


def _start_of(file: Path) -> bytes:
    if not file.is_file():  # Opening a pipe would never return.
        raise FileNotFoundError(file)
    with file.open("rb") as content:
        return content.read(READ_BYTES)


def _head_in(table: bytes) -> str:
    start = HEADER_BYTES[table[:5]]
    if table[start : start + 1] != b"r":
        return ""
    id_bytes = 32 if table[24:start] == b"s256" else 20
    block = table[: int.from_bytes(table[start + 1 : start + 4])]
    end, at, name = len(block) - 2 - 3 * int.from_bytes(table[len(block) - 2 : len(block)]), start + 4, b""
    while at < end and name < b"HEAD":
        shared, at = _varint(block, at)
        length_and_kind, at = _varint(block, at)
        length, kind = divmod(length_and_kind, 8)
        name = name[:shared] + block[at : at + length]
        _, at = _varint(block, at + length)  # The number of the update.
        length, at = _varint(block, at) if kind == SYMBOLIC else (kind * id_bytes, at)
        value, at = block[at : at + length], at + length
        if name == b"HEAD":
            return f"ref: {value.decode(errors='replace')}".partition("\0")[0] if kind == SYMBOLIC else value.hex()
    return ""


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = data[at] & 0x7F
    while data[at] & 0x80:
        at += 1
        value = (value + 1) << 7 | data[at] & 0x7F
    return value, at + 1
