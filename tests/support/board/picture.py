"""Takes docs/board.png from `meat-proxy demo`, as it waits for a review: `python -m tests.support.board.picture`."""

import re
import subprocess
from pathlib import Path

from playwright.sync_api import expect

import tests.support.isolation  # noqa: F401 - before anything of the product can see the real home
from meatproxy_site.demo import project, script
from tests.support.board.browser import chromium, signed_in, visit
from tests.support.servers import MEAT_PROXY

PICTURE = Path(__file__).parents[3] / "docs" / "board.png"
WINDOW = {"viewport": {"width": 1400, "height": 900}, "device_scale_factor": 2, "locale": "en-GB"}


def transcript_until_the_review(demo):
    printed = ""
    for line in demo.stdout:
        printed += line
        if script.REVIEWING in line:
            return printed
    raise SystemExit(f"The demo ended early:\n{printed}")


def take(link):
    with chromium() as browser:
        page = signed_in(browser.new_context(**WINDOW), link, f"/rooms/{project.NAME}/")
        expect(page.locator(".task-verdict")).to_be_visible()
        expect(page.locator("#agents h2")).to_contain_text("2 listening")
        page.get_by_label("More", exact=True).click()
        page.get_by_role("button", name="Mark room read").click()
        expect(page.locator(".nav-link.unread")).to_have_count(0)
        visit(page, f"{page.url}?at=end")  # Now that it is read, it has no New line.
        page.screenshot(path=PICTURE)


if __name__ == "__main__":
    with subprocess.Popen([*MEAT_PROXY, "demo", "--print", "--pace", "0"], stdout=subprocess.PIPE, text=True) as demo:
        try:
            take(re.search(r"http://\S+", transcript_until_the_review(demo))[0])
        finally:
            demo.terminate()
            demo.communicate()
    print(PICTURE)
