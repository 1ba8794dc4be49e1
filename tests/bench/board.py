"""The board in a real Chromium, on a room of 100,000 messages: `python -m tests.bench.board`."""

import sqlite3
import statistics
import sys
import time
from contextlib import closing
from urllib.parse import urljoin

import tests.support.isolation  # noqa: F401 - before anything of the product can see the real home
from tests.bench.load import product
from tests.bench.scale import fill
from tests.bench.table import HEAD, Row
from tests.support.board.browser import WIDE, chromium
from tests.support.board.scene import CODE, PLAN, TABLE

SIZE = 100_000
MESSAGES, OPENINGS = 60, 20
# Agents talk seconds apart. This is time enough for the last message's panels to be drawn.
GAP_MS = 300
TEXTS = (PLAN, CODE, TABLE, "Is the login test still flaky on your side?")
# Notes the wall-clock time of the first frame that is painted with each message in view.
WATCH = """
const painted = {};
window.paintedAt = async (id) => {
  while (!painted[id]) await new Promise(requestAnimationFrame);
  return painted[id];
};
window.opened = new Promise((resolve) => {
  const afterPaint = (note) => requestAnimationFrame(() => setTimeout(note));
  const inView = (message) => message.getBoundingClientRect().top < innerHeight;
  const look = () => {
    const last = document.querySelector("#compose") && document.querySelector(".message:last-child");
    if (!last || !inView(last)) return requestAnimationFrame(look);
    afterPaint(() => resolve(performance.now()));
    document.addEventListener("board:updated", () => {
      const newest = document.querySelector(".message:last-child");
      afterPaint(() => inView(newest) && (painted[newest.dataset.id] ??= Date.now()));
    });
  };
  requestAnimationFrame(look);
});
"""


def prepare(server):
    lead, worker = server.agent("lead").join(), server.agent("worker").join()
    for turn in range(10):
        lead.send("DONE " if turn == 9 else f"{TEXTS[turn % len(TEXTS)]}\n\n", to="worker")
    worker.read()
    server.stop()
    fill(server, SIZE)
    with closing(sqlite3.connect(server.home / "meat-proxy.db")) as db, db:
        db.execute("UPDATE rooms_message SET seen = TRUE")  # So that it opens at its end.
    server.start()
    worker.claim("/src")
    return lead, worker


def opening_ms(page):
    """From the start of the navigation, to the newest message painted."""
    page.goto(urljoin(page.url, "/rooms/ember/"))
    page.wait_for_timeout(3 * GAP_MS)
    return page.evaluate("opened")


def arrival_ms(page, sender, number):
    """From just before the agent's `send` call, to the message painted."""
    page.wait_for_timeout(GAP_MS)
    began = time.time() * 1000
    sent = sender.send(f"{TEXTS[number % len(TEXTS)]}\n\n{number}")
    page.wait_for_timeout(GAP_MS)  # Asking the browser sooner would take the processor from it.
    return page.evaluate("id => paintedAt(id)", sent.id) - began


def spread(measure, times, limit):
    yield Row.under(f"{measure}, median", statistics.median(times), limit, "ms")
    yield Row.under(f"{measure}, p95", statistics.quantiles(times, n=20, method="inclusive")[-1], limit, "ms")


def rows():
    with product() as server, chromium() as browser:
        pair = prepare(server)
        context = browser.new_context(viewport=WIDE)
        context.add_init_script(WATCH)
        # With no locators, which make Playwright run a large script of its own in the page.
        page = context.new_page()
        page.goto(server.sign_in_link())
        yield from spread(f"A room of {SIZE:,} messages opens", [opening_ms(page) for _ in range(OPENINGS)], 300)
        arrivals = [arrival_ms(page, pair[number % 2], number) for number in range(MESSAGES)]
        yield from spread("A message is on screen", arrivals, 100)


if __name__ == "__main__":
    measured = list(rows())
    print(HEAD, *measured, sep="\n")
    sys.exit(0 if all(row.holds for row in measured) else 1)
