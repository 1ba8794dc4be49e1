"""A diff of 500 files, through each door: a third of them committed, a third edited and a third untracked."""

import asyncio
import statistics
import tempfile
import time
from pathlib import Path
from urllib.parse import urljoin

from tests.bench.table import Row
from tests.support.board.browser import WIDE, chromium
from tests.support.changes import commit, write
from tests.support.servers import Unprepared, new_repository

FILES, UNCHANGED, ROUNDS = 500, 2_000, 10
# Resolves after the first frame that is painted with the list of files and the first file's lines.
WATCH = """
window.opened = new Promise((resolve) => {
  const look = () => document.querySelector(".diff-row")
    ? requestAnimationFrame(() => setTimeout(() => resolve(performance.now())))
    : requestAnimationFrame(look);
  look();
});
"""


def modules(numbers, step):
    body = "".join(
        f"def step_{each}(value):\n    return value + {each * (each % 10 or step)}\n\n\n" for each in range(40)
    )
    return {f"package_{number // 25}/module_{number}.py": f"NUMBER = {number}\n{body}" for number in numbers}


def prepare(server, repository):
    third = FILES // 3
    commit(repository, modules(range(UNCHANGED + 2 * third), 1))
    worker = server.agent("worker", repository).join()
    commit(repository, modules(range(third), 2))
    write(repository, modules(range(third, 2 * third), 2) | modules(range(10_000, 10_000 + FILES - 2 * third), 2))
    assert f"{FILES} files" in worker.call("changes", me=None, of="worker")
    return worker


def median_ms(work):
    def once():
        began = time.perf_counter()
        work()
        return 1000 * (time.perf_counter() - began)

    return statistics.median(once() for _ in range(ROUNDS))


def opening_ms(server):
    with chromium() as browser:
        context = browser.new_context(viewport=WIDE)
        context.add_init_script(WATCH)
        context.request.get(server.sign_in_link(), max_redirects=0)
        page, spent = context.new_page(), []
        for _ in range(ROUNDS):
            page.goto(urljoin(server.url, "/changes/?room=ember&of=worker"))
            spent.append(page.evaluate("opened"))
            assert page.locator(".diff-file").count() == FILES
            page.goto("about:blank")
    return statistics.median(spent)


def measure():
    with tempfile.TemporaryDirectory() as folder, Unprepared(Path(folder, "home")) as server:
        repository = new_repository(Path(folder).resolve() / "ember")
        worker = prepare(server, repository)
        spent = {
            "painted on the board": opening_ms(server),
            "`meat-proxy changes`": median_ms(lambda: server.cli("changes", "worker@ember", check=True)),
            "the tool's first page": median_ms(lambda: worker.call("changes", me=None, of="worker")),
        }
    return [Row.under(f"A diff of {FILES} files: {door}", ms, 1_000, "ms") for door, ms in spent.items()]


async def changes():
    return await asyncio.to_thread(measure)  # Playwright runs an event loop of its own.
