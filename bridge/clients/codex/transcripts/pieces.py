"""The files that one Codex chat is made of. A rewind or a fork starts a new one, which refers to part of an older."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from bridge.clients.codex.folders import settings_folder
from bridge.clients.contract import Json, table_in
from bridge.transcripts import jsonl

FOLDERS = ("sessions", "archived_sessions")


def newest_first(file: Path, needles: tuple[bytes, ...], unread: jsonl.Unread | None = None) -> Iterator[jsonl.Row]:
    """The rows of the chat as the person sees it: without the turns that a rewind took back."""
    unread, seen = unread or jsonl.Unread(), set()
    piece: Path | None = file
    end: int | None = None
    while piece and piece not in seen:
        seen.add(piece)
        yield from jsonl.newest_first(piece, needles, unread=unread, end=end)
        if unread.beyond_reach:
            return
        match table_in(head_of(piece), "history_base"):
            case {"thread_id": str(base), "end_byte_offset": int(offset)}:
                piece, end = _file_of(base), offset
                unread.lacks_its_start = piece is None
            case _:
                return


def head_of(file: Path) -> Json:
    """What the file's first row says of the chat."""
    with suppress(OSError):
        if file.is_file():
            row, _ = next(jsonl.oldest_first(file, (b'"session_meta"',)), (None, 0))
            return table_in(row or {}, "payload")
    return {}


def _file_of(piece_id: str) -> Path | None:
    """A chat's first file ends in the chat's id, and each later one in an id of its own."""
    files = (file for folder in FOLDERS for file in (settings_folder() / folder).rglob("rollout-*.jsonl"))
    return next((file for file in files if file.stem.endswith((f"-{piece_id}", f"_{piece_id}"))), None)
