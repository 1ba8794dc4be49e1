"""What a client's own files, sockets and processes show of a chat."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from rooms import clock
from rooms.home.trouble import Trouble, TroubleKind, Usage

# What a look needs is in the last few rows, though a tool's long output may lie between them.
TAIL_BYTES = 4 * 2**20
# More chats than one machine runs.
REMEMBERED = 256


class Record(NamedTuple):
    """What a transcript ends with."""

    # When its latest turn began, ended or failed.
    at: datetime | None = None
    failure: Trouble | None = None
    is_mid_turn: bool = False
    usage: Usage | None = None
    was_interrupted: bool = False


class Condition(NamedTuple):
    record: Record = Record()
    # A prompt or a death, as it is now.
    trouble: Trouble | None = None
    # Of those two, what the client shows that it is free of. It says nothing of the rest.
    free_of: tuple[TroubleKind, ...] = ()
    # Since when it has been between turns, from a client that fires a hook for every ending but Esc.
    idle_since: datetime | None = None
    # Its Esc cancels neither a call of ours nor a hold, and these would take the next mail.
    leaves_calls_parked: bool = False
    # The tmux variables of the terminal that shows it, from a client whose hooks run somewhere else.
    window: dict[str, str] = {}


Reader = Callable[[Path], Record]


def recorded_in(transcript: str, read: Reader) -> Record:
    """A file is read again only when it has changed."""
    with suppress(OSError):
        if transcript and (facts := Path(transcript).stat()).st_size:  # A pipe has no size, and would never end.
            return _remembered(transcript, read, facts.st_size, facts.st_mtime_ns)
    return Record()


@lru_cache(REMEMBERED)
def _remembered(transcript: str, read: Reader, *version: int) -> Record:
    return read(Path(transcript))


def moment(value: object) -> datetime | None:
    """From ISO text or from seconds since the epoch."""
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(value, str):
            return clock.parse(value)
        if isinstance(value, int | float):
            return datetime.fromtimestamp(value, UTC)
    return None


def count(value: object) -> int | None:
    return round(value) if isinstance(value, int | float) and 0 <= value < 2**53 else None
