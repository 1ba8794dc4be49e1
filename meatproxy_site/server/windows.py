"""Whether a window can open for the human, and who is there to open it."""

import asyncio
import time
from typing import Any

from rooms.core import changes
from rooms.home.refused import Refused
from rooms.members.callers import Caller
from secrets_gate import dispatch, requests, windows

BETWEEN_CALLS_S = 2  # A worker that has just been answered is back within this.


class HandRunWorkers:
    """While a person runs a worker, the windows are theirs to place, and the server's own worker gets none."""

    def __init__(self) -> None:
        self.parked = 0
        self.expected_until = 0.0

    def is_present(self) -> bool:
        return self.parked > 0 or time.monotonic() < self.expected_until

    async def take(self, timeout: float) -> dict[str, Any] | None:
        self.parked += 1
        try:
            job = await changes.until(dispatch.take, requests.TOPIC, timeout=timeout)
            self.expected_until = time.monotonic() + BETWEEN_CALLS_S
            return job
        finally:
            self.parked -= 1


hand_run = HandRunWorkers()


async def require_window(caller: Caller) -> None:
    """Refuse at once when no window can open. A worker that a person runs has checked its own screen."""
    if hand_run.is_present():
        return
    chat = requests.surroundings(caller.chat)
    if obstacles := await asyncio.to_thread(lambda: windows.obstacles(windows.on_screen_of(chat))):
        raise no_window(obstacles)


def no_window(obstacles: str) -> Refused:
    return Refused(
        f"no window can open for the human ({obstacles}). Ask them to run `meat-proxy runwindows` inside tmux or a "
        "graphical session, then call again. Do not ask for a secret in the chat."
    )
