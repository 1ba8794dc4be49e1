"""The same calls on a room with ten finished tasks and on one with 10,000."""

import sqlite3
from contextlib import ExitStack, closing

from tests.bench.load import connect, p50, product, timed
from tests.bench.table import Row
from tests.support.isolation import ROOT
from tests.support.servers import new_repository

SIZES = (10, 10_000)
UNFINISHED = 5
ROUNDS = 200


def fill(server, size):
    """Repeat the room's first task, with its history, until there are so many."""
    with closing(sqlite3.connect(server.home / "meat-proxy.db")) as db, db:
        for table, changed in (("rooms_task", "number"), ("rooms_taskevent", "task_id")):
            columns = [column[1] for column in db.execute(f"PRAGMA table_info({table})") if column[1] != "id"]
            names = ", ".join(f'"{column}"' for column in columns)
            values = names.replace(f'"{changed}"', "n")
            numbers = f"WITH RECURSIVE copy(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM copy WHERE n < {size})"
            db.execute(
                f"{numbers} INSERT INTO {table} ({names}) SELECT {values} FROM copy CROSS JOIN {table} ORDER BY n"
            )
        db.execute("UPDATE rooms_room SET last_task = ?", [size])
        assert db.execute("SELECT COUNT(*) FROM rooms_task WHERE status = 'done'").fetchone()[0] == size


def prepare(server, repository, size):
    lead, worker = server.agent("lead", repository), server.agent("worker", repository).join()
    lead.call("task_add", title="Add the limiter", to="worker")
    for agent, action in ((worker, "take"), (worker, "submit"), (lead, "accept")):
        agent.call("task_update", task=1, action=action)
    server.stop()
    fill(server, size)
    server.start()
    for _ in range(UNFINISHED):
        lead.call("task_add", title="Test the limiter", to="worker", after=[size])
    client = connect(server)
    return lambda: client.call("tasks", room=str(repository))


async def tasks():
    repository = new_repository(ROOT / "tasks")
    with ExitStack() as stack:
        listings = {size: prepare(stack.enter_context(product()), repository, size) for size in SIZES}
        times = {size: [] for size in SIZES}
        for round_number in range(ROUNDS):
            for size in sorted(SIZES, reverse=bool(round_number % 2)):
                times[size].append(await timed(listings[size]()))
    medians = (p50(times[size]) for size in SIZES[::-1])
    return [Row.ratio("`tasks` with 10,000 finished tasks, and with ten", *medians, "ms", at_most=1.2)]
