"""`make bench`: prints the figures for docs/performance.md. Name measures to run only those."""

import asyncio
import sys

import tests.support.isolation  # noqa: F401 - before anything of the product can see the real home
from tests.bench import changes, claims, copies, footprint, scale, speed, tasks, team
from tests.bench.table import HEAD

MEASURES = (
    speed.latency,
    speed.hook,
    speed.throughput,
    scale.scale,
    tasks.tasks,
    claims.many_claims,
    claims.line,
    claims.oversized,
    copies.copies,
    changes.changes,
    footprint.memory,
    footprint.idle,
    footprint.watching,
    footprint.start,
    footprint.tool_list,
    team.team,
)

by_name = {measure.__name__: measure for measure in MEASURES}
chosen = sys.argv[1:] or by_name
if unknown := set(chosen) - set(by_name):
    sys.exit(f"There is no measure {min(unknown)!r}. The measures are: {', '.join(by_name)}.")
print(HEAD)
missed = 0
for name in chosen:
    for row in asyncio.run(by_name[name]()):
        print(row, flush=True)
        missed += not row.holds
sys.exit(1 if missed else 0)
