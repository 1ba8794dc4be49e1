"""What the server does at a hook. `bridge/hooks/order.py` says when each step runs."""

from collections.abc import Awaitable, Callable, Collection
from typing import NamedTuple

from bridge.clients.contract import Kind, Verdict
from bridge.hooks.payloads import Hook

# A step that must read the disk or run git returns that part, to be awaited off the database's thread.
SlowPart = Callable[[], Awaitable[None]]
# Waits for a hook that a step has parked. It takes what follows its ticket's first dot, and the seconds left.
Parker = Callable[[Hook, str, float], Awaitable[Verdict]]


class Step(NamedTuple):
    run: Callable[[Hook, Verdict], SlowPart | None]
    at: Collection[Kind]
    skip_subagents: bool = False
    handler: str = ""

    def is_due(self, hook: Hook) -> bool:
        event = hook.event
        is_skipped = self.skip_subagents and event.is_subagent
        return event.kind in self.at and event.handler == self.handler and not is_skipped


def number_in(ticket: str) -> int | None:
    """For a parker whose ticket holds a number, which has to fit in a database's integer."""
    return int(ticket) if ticket.isdecimal() and len(ticket) < 19 else None
