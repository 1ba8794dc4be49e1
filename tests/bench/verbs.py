"""How long each shell verb takes, from starting its process to its exit: `python -m tests.bench.verbs`."""

import tests.support.isolation  # isort: skip

import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from tests.bench.table import HEAD, Row
from tests.support.servers import Unprepared, new_repository

ROUNDS = 30
LIMIT_MS = 100
PROGRAM = Path(sys.executable).with_name("meat-proxy")
VERBS = (
    "send --me claude --no-wait hello",
    "wait --me codex --timeout 0",
    "history --me claude",
    "claim --me claude src",
    "release --me claude",
)


def main():
    ember = new_repository(tests.support.isolation.ROOT / "ember")
    times = {verb: [] for verb in VERBS}
    with Unprepared(tests.support.isolation.ROOT / "proxy", max_turns=0) as server:
        for _ in range(ROUNDS):
            for verb, taken in times.items():
                words = verb.split()
                env = server.env | {"CODEX_SESSION_ID": f"chat of {words[2]}"}
                start = time.perf_counter()
                subprocess.run([PROGRAM, *words], env=env, cwd=ember, check=True, stdout=subprocess.DEVNULL)
                taken.append(1000 * (time.perf_counter() - start))
    rows = [
        Row.under(f"`meat-proxy {verb.split()[0]}`, median", median(t), LIMIT_MS, "ms") for verb, t in times.items()
    ]
    print(HEAD, *rows, sep="\n")
    return 0 if all(row.holds for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
