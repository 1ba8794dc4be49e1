"""Waiting for an app, which answers an action some time later and announces nothing that can be relied on."""

import time
from collections.abc import Callable
from typing import TypeVar

Found = TypeVar("Found")

STEP_S = 20  # For something that must happen, such as a long chat opening on a busy machine.
SETTLE_S = 3  # For something that may rightly never appear, once the step before it has shown its effect.
POLL_S = 0.1  # About as often as Chromium updates its tree.


def wait_for(condition: Callable[[], Found], seconds: float = STEP_S, every: float = POLL_S) -> Found | None:
    """The first true result, or None. The last try starts after the deadline, so one slow try cannot use it up."""
    deadline = time.monotonic() + seconds
    while True:
        late = time.monotonic() >= deadline
        if found := condition():
            return found
        if late:
            return None
        time.sleep(every)
