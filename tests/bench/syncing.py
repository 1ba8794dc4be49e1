"""What waiting for the disk adds to a commit: `python -m tests.bench.syncing`, with TMPDIR on the disk to measure."""

import sqlite3
import tempfile
import time
from contextlib import closing
from statistics import median

ROUNDS = 500
ROW_BYTES = 40_000  # Ten pages, since a message also changes its indexes.

if __name__ == "__main__":
    times = {"FULL": [], "NORMAL": []}
    with tempfile.TemporaryDirectory() as folder, closing(sqlite3.connect(f"{folder}/db")) as database:
        database.executescript("PRAGMA journal_mode=WAL; PRAGMA fullfsync=ON; CREATE TABLE sent (text)")
        for mode, taken in times.items():
            database.execute(f"PRAGMA synchronous={mode}")
            for _ in range(ROUNDS):
                start = time.perf_counter()
                with database:
                    database.execute("INSERT INTO sent VALUES (randomblob(?))", [ROW_BYTES])
                taken.append(1000 * (time.perf_counter() - start))
    print(*(f"synchronous={mode}: median {median(taken):.2f} ms" for mode, taken in times.items()), sep="\n")
