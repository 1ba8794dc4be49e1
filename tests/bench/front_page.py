"""The front page of a large team and of one a tenth its size, by turns: `python -m tests.bench.front_page`."""

import statistics
import sys
from contextlib import ExitStack

import tests.support.isolation  # noqa: F401 - before anything of the product can see the real home
from tests.bench.board import GAP_MS, TEXTS
from tests.bench.load import product
from tests.bench.table import HEAD, Row
from tests.support.board.browser import WIDE, chromium

ROOMS = (50, 5)
CLAIMS_EACH, MESSAGES_EACH = 6, 4
ROUNDS = 30
TIMES = """() => {
  const [{ requestStart, responseEnd }] = performance.getEntriesByType("navigation");
  return [responseEnd - requestStart, performance.getEntriesByName("first-contentful-paint")[0].startTime];
}"""


def fill(server, rooms):
    """Each room has an agent with a report, an open exchange and claims."""
    for number in range(rooms):
        agent = server.agent(f"agent-{number}", f"room-{number}")
        agent.call("session_update", task="Add the rate limiter", status="working")
        agent.claim(*(f"/work/{number}/src/file_{each}.py" for each in range(CLAIMS_EACH)))
        for text in TEXTS[:MESSAGES_EACH]:
            agent.send(text)


def opening_ms(page, server):
    page.goto(server.url)
    page.wait_for_timeout(GAP_MS)
    times = page.evaluate(TIMES)
    page.goto("about:blank")  # Or its updates would run while the other is measured.
    return times


def rows():
    with ExitStack() as stack:
        servers = {size: stack.enter_context(product()) for size in ROOMS}
        page = stack.enter_context(chromium()).new_page(viewport=WIDE)
        for size, server in servers.items():
            fill(server, size)
            page.goto(server.sign_in_link())
        times = {size: [] for size in ROOMS}
        for number in range(ROUNDS):
            for size in ROOMS[:: 1 if number % 2 else -1]:
                times[size].append(opening_ms(page, servers[size]))
    for index, stage in enumerate(("served", "painted")):
        medians = (statistics.median(each[index] for each in times[size]) for size in ROOMS)
        measure = f"The front page is {stage}: 50 agents, 50 rooms and 300 claims, and a tenth of each"
        yield Row.ratio(measure, *medians, "ms", at_most=1.5)


if __name__ == "__main__":
    measured = list(rows())
    print(HEAD, *measured, sep="\n")
    sys.exit(0 if all(row.holds for row in measured) else 1)
