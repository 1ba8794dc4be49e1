"""The work list's verbs, and a long list: `python -m tests.bench.work_list`."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import tests.support.isolation  # noqa: F401 - before anything of the product can see the real home
from tests.bench.table import HEAD, Row
from tests.support.servers import Unprepared

ROUNDS = 20
AGENTS = 500
VERBS = (
    ("report", "--me", "bench", "--room", "ember", "--task", "Measure", "--status", "working"),
    ("ask", "--me", "bench", "--room", "ember", "--text", "Quick enough?"),
    ("who", "--room", "ember"),
    ("sessions", "--table"),
)


def median_ms(work):
    def once():
        began = time.perf_counter()
        work()
        return 1000 * (time.perf_counter() - began)

    return statistics.median(once() for _ in range(ROUNDS))


def rows(server):
    for verb in VERBS:
        spent = median_ms(lambda verb=verb: server.cli(*verb).check_returncode())
        yield Row.under(f"`meat-proxy {verb[0]}`, median", spent, 100, "ms")
    for number in range(AGENTS):
        server.agent(f"agent-{number}", f"room-{number % 20}").call("session_update", task="Work", status="working")
    spent = median_ms(lambda: server.agent("reader").call("who", me=None, room=None))
    yield Row.under(f"`who`, first page of {AGENTS} agents, median", spent, 100, "ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Unprepared(Path(folder, "home")) as running:
        measured = list(rows(running))
    print(HEAD, *measured, sep="\n")
    sys.exit(0 if all(row.holds for row in measured) else 1)
