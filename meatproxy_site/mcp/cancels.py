"""What a tool undoes when its client cancels the call. A dropped connection undoes nothing, so a retry can join."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

CallKey = tuple[str, str]  # The connection's id and the request's.

# On Esc, Claude Code hangs up and cancels on two connections, and either may arrive first.
LATE_S = 10

current_call: ContextVar[CallKey | None] = ContextVar("current_call", default=None)
_undoers: dict[CallKey, Callable[[], object]] = {}


@contextmanager
def undone_by(undoer: Callable[[], object]) -> Iterator[None]:
    """Inside a tool: run `undoer` if the client cancels during this block, or just after hanging up on it."""
    key = current_call.get()
    if key is None:
        yield
        return

    def forget() -> None:
        if _undoers.get(key) is undoer:
            del _undoers[key]

    _undoers[key], kept_s = undoer, 0
    try:
        yield
    except asyncio.CancelledError:
        kept_s = LATE_S
        raise
    finally:
        asyncio.get_running_loop().call_later(kept_s, forget)


def undo(key: CallKey) -> None:
    if undoer := _undoers.pop(key, None):
        undoer()
