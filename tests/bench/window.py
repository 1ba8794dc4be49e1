"""How long after a tool call its window is on screen. Run as `python -m tests.bench.window`.

Cold means a server that has just started and has no runner yet. Warm is the next call to the same server.
"""

from tests.support import isolation  # isort: skip

import statistics
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.support.secrets_gate.calls import with_secret
from tests.support.secrets_gate.screens import Display, Tmux
from tests.support.servers import Unprepared, new_repository

ROUNDS = 5
TARGET_S = 1.5
LOOK_S = 0.01


def time_to_window(chat, is_up):
    started = time.perf_counter()
    call = with_secret(chat)
    while not is_up():
        assert not call.future.done(), call.future.result()
        time.sleep(LOOK_S)
    elapsed = time.perf_counter() - started
    chat.cancel(chat.last_request_id)
    while is_up():
        time.sleep(LOOK_S)
    return elapsed


def measure(backend, screen, is_up, repository):
    cold, warm = [], []
    for _ in range(ROUNDS):
        home = Path(tempfile.mkdtemp(dir=isolation.ROOT)) / "home"
        with Unprepared(home, backends=backend, terminal="xterm -e") as server:
            chat = server.chat("claude", repository)
            chat.environment = screen.env
            cold.append(time_to_window(chat, is_up))
            warm.append(time_to_window(chat, is_up))
    verdict = "met" if max(cold) <= TARGET_S else "MISSED"
    print(
        f"{backend:9} cold median {statistics.median(cold):.2f} s, worst {max(cold):.2f} s; "
        f"warm median {statistics.median(warm):.2f} s; target {TARGET_S} s {verdict}"
    )


def main():
    repository = new_repository(Path.home() / "ember")
    with closing(Tmux(Path.home())) as tmux:
        measure("tmux", tmux, lambda: "Asked by" in tmux.text(), repository)
    with closing(Display()) as display:
        for backend in ("zenity", "terminal", "tk"):
            measure(backend, display, display.windows, repository)


if __name__ == "__main__":
    main()
