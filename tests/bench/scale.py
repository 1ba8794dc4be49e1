"""The same calls on a room of 1,000 messages and on one of 1,000,000."""

import json
import sqlite3
import time
from contextlib import ExitStack, closing

import httpx

from tests.bench.load import connect, p50, product, timed
from tests.bench.table import Row
from tests.support.isolation import ROOT
from tests.support.servers import new_repository

SIZES = (1_000, 1_000_000)
ROUNDS = 200
STARTS = 7


def fill(server, size):
    """Repeat the room's first exchange, with its deliveries, until there are so many messages.

    A name has come and gone for every thousand.
    """
    with closing(sqlite3.connect(server.home / "meat-proxy.db")) as db, db:

        def repeat(table, copies, **changed):
            columns = [column[1] for column in db.execute(f"PRAGMA table_info({table})") if column[1] != "id"]
            values = ", ".join(changed.get(column, f'"{column}"') for column in columns)
            names = ", ".join(f'"{column}"' for column in columns)
            numbers = f"WITH RECURSIVE copy(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copy WHERE n < {copies})"
            originals = db.execute(f"SELECT MAX(id) FROM {table}").fetchone()[0]
            source = f"copy CROSS JOIN {table} WHERE id <= {originals} ORDER BY n, id"
            db.execute(f"{numbers} INSERT INTO {table} ({names}) SELECT {values} FROM {source}")

        copies = size // 10 - 1
        repeat("rooms_exchange", copies)
        repeat("rooms_message", copies, exchange_id="exchange_id + n", counted="counted + 10 * n", text="text || n")
        repeat("rooms_delivery", copies, message_id="message_id + 10 * n")
        long_gone = dict.fromkeys(("joined_at", "seen_at", "left_at"), "datetime(joined_at, '-1 day')")
        repeat("rooms_agent", max(1, size // 2000), key="key || n", name="name || n", **long_gone)
        assert db.execute("SELECT COUNT(*) FROM rooms_message").fetchone()[0] == size


def prepare(server, repository, size):
    """The calls to time, by name."""
    lead, worker = server.agent("lead", repository), server.agent("worker", repository).join()
    for turn in range(10):
        lead.send("DONE " if turn == 9 else "Please add the rate limiter, step ", to="worker")
    worker.read()
    server.stop()
    fill(server, size)
    server.start()
    worker.claim("src")
    editor = server.chat("claude", repository)
    edit = json.dumps(editor.payload("PreToolUse", **editor.editing("src/a.py"))).encode()
    cookies = "; ".join(map("=".join, httpx.get(server.sign_in_link()).cookies.items()))
    client, room = connect(server), str(repository)
    return {
        "`send`": lambda: client.call("send", me="lead", room=room, to="worker", text="ping", wait=False),
        "`wait`": lambda: client.call("wait", me="worker", room=room, timeout=0),
        "`history`": lambda: client.call("history", me="worker", room=room),
        "The guard": lambda: client.request("POST", "/hooks/claude", edit),
        "The board": lambda: client.request("GET", f"/rooms/{repository.name}/", headers=f"Cookie: {cookies}\r\n"),
    }


def starts(servers):
    """Each after a kill, which leaves the most to check."""
    times = {server: [] for server in servers}
    for server in servers:
        server.kill()
    for _ in range(STARTS):
        for server, spent in times.items():
            began = time.perf_counter()
            server.start().agent("lead").join()
            spent.append(time.perf_counter() - began)
            server.kill()
    return map(p50, times.values())


async def scale():
    repository = new_repository(ROOT / "scale")
    with ExitStack() as stack:
        servers = {size: stack.enter_context(product()) for size in SIZES}
        calls = {size: prepare(server, repository, size) for size, server in servers.items()}
        times = {(name, size): [] for name in calls[SIZES[0]] for size in SIZES}
        for round_number in range(ROUNDS):
            for name, size in sorted(times, key=lambda key: key[1], reverse=bool(round_number % 2)):
                times[name, size].append(await timed(calls[size][name]()))
        small, large = starts(servers.values())
    rows = [
        Row.ratio(f"{name} at 1,000,000 messages", *(p50(times[name, size]) for size in SIZES[::-1]), "ms", at_most=1.2)
        for name in calls[SIZES[0]]
    ]
    return [*rows, Row.ratio("`serve` to first answer at 1,000,000 messages", large, small, "ms", at_most=1.2)]
