"""How long the last turns of a 500 MB transcript take to read, and how much memory that needs."""

import tests.support.isolation  # noqa: F401  isort: skip

import asyncio
import os
import statistics
import time
import tracemalloc
from pathlib import Path

import django

from tests.support.chats.saved import ClaudeChat, CodexChat

SIZE = 500 * 10**6
RUNS = 9
# What a working turn holds: many small commands, and one that prints a great deal.
OUTPUTS = ["a line of test output\n" * 200] * 50 + ["a line of a build log\n" * 50_000]


def grown(chat):
    start = chat.file.stat().st_size
    chat.asked("Make the tests pass")
    for output in OUTPUTS:
        chat.ran("make test", output)
    chat.answered("They pass.")
    turn = chat.file.read_bytes()[start:]
    with chat.file.open("ab") as stream:
        while stream.tell() < SIZE:
            stream.write(turn)
    return chat


def measure(chat):
    from bridge.transcripts import catalog, reading

    def read():
        began = time.perf_counter()
        text = asyncio.run(reading.read(catalog.app_named(chat.app), chat.id, reading.DEFAULT_TURNS))
        assert text.count("answer: They pass.") == reading.DEFAULT_TURNS
        return (time.perf_counter() - began) * 1000

    times = [read() for _ in range(RUNS)]
    tracemalloc.start()
    read()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(
        f"{chat.app}: last {reading.DEFAULT_TURNS} turns of {chat.file.stat().st_size / 1e6:.0f} MB in "
        f"{statistics.median(times):.0f} ms (median of {RUNS}; slowest {max(times):.0f} ms), peak {peak / 1e6:.1f} MB"
    )
    chat.file.unlink()


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "meatproxy_site.settings"
    django.setup()
    for kind in (CodexChat, ClaudeChat):
        measure(grown(kind("Huge", Path.home())))
