"""The board in a real Chromium. It imports no Django, so it also works inside the real clients' sandbox.

from tests.support.board.browser import browser, open_board  # noqa: F401

page = open_board(site.sign_in_link(), "/rooms/ember/")
"""

import os
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urljoin

import pytest
from playwright.sync_api import Error, expect, sync_playwright

import tests.support.isolation  # noqa: F401 - it finds the browser
from tests.support.waiting import PATIENCE

AXE = Path(__file__).parents[1] / "clients" / "node_modules" / "axe-core" / "axe.min.js"
WIDE, NARROW = {"width": 1440, "height": 900}, {"width": 720, "height": 860}
PHONE = {"width": 375, "height": 667}
expect.set_options(timeout=PATIENCE * 1000)


@contextmanager
def chromium():
    if not (executable := os.environ["PYTEST_CHROMIUM"]):
        pytest.skip("Chromium is not installed, nor Chrome or Edge")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright keeps an event loop on this thread, which Django would take for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        try:
            launched = playwright.chromium.launch(executable_path=executable)
        except Error as error:  # Ubuntu's may be only a script that asks for the snap.
            pytest.skip(f"{executable} does not start, so name another in PYTEST_CHROMIUM: {error}")
        yield launched


def visit(page, path):
    """Go to a page of the board, and wait until its socket has delivered."""
    page.goto(urljoin(page.url, path))
    return live(page)


def live(page):
    expect(page.locator("body")).to_have_attribute("data-live", "yes")
    return page


def signed_in(context, link, path="/"):
    context.set_default_timeout(PATIENCE * 1000)
    assert context.request.get(link, max_redirects=0).status == 302
    return visit(context.new_page(), urljoin(link, path))


def texts(page):
    return page.locator(".message .prose")


def say(page, text):
    page.get_by_label("Message", exact=True).fill(text)
    page.keyboard.press("Enter")
    expect(page.get_by_label("Message", exact=True)).to_have_value("")


def centre_of(control):
    """Once it takes clicks."""
    expect(control).to_be_enabled()
    box = control.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def lose_next_answer(page):
    """The next action reaches the server, and the browser never hears of it."""

    def lose(route):
        assert route.fetch().ok
        route.abort()

    page.route("**/do/**", lose, times=1)


def serious_violations(page):
    """What axe-core holds against the page as it stands."""
    if not AXE.exists():
        pytest.skip("axe-core is not installed")
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    # Its preloading inserts styles, which the content policy would report.
    found = page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    return [(each["id"], node["target"], node["failureSummary"]) for each in serious for node in each["nodes"]]


@pytest.fixture(scope="module")
def browser():
    """By the module, because no other test can run an event loop on this thread while it is open."""
    with chromium() as running:
        yield running


@pytest.fixture
def open_board(browser):
    """Sign in and open a page. A script error, a policy violation or a request to another host fails the test."""
    contexts, faults = [], []

    def opener(link, path="/", **options):
        origin = urljoin(link, "/")
        context = browser.new_context(**{"viewport": WIDE, **options})
        contexts.append(context)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        context.on("request", lambda request: request.url.startswith(origin) or faults.append(request.url))
        return signed_in(context, link, path)

    yield opener
    for context in contexts:
        context.close()
    assert not faults, faults
