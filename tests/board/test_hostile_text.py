"""Markup in every field that an agent controls stays text."""

import pytest
from playwright.sync_api import expect

from meatproxy_site.board import markup
from tests.board.browser import texts, visit
from tests.servers import git, new_repository

# With no slash or space, so that it is also a valid file name and branch name.
TAG = "\"'><planted><svg%onload=window.hit=1>"
HTML = (
    "\"'></div></article><script>window.hit=1</script><img src=x onerror=window.hit=1><planted>"
    '<div id=live-nav hx-swap-oob=true hx-post="/do/send" hx-trigger=load hx-on:click="window.hit=1">x</div>'
    "{{ 7|add:7 }}"
)
NAME = "javascript:alert'1 a/b+c"


def assert_inert(page):
    assert page.locator("planted, img[src=x], [hx-trigger=load], script:not([src]), [href^=javascript]").count() == 0
    assert page.evaluate("window.hit") is None


def test_markup_from_an_agent_stays_text_live_on_reload_in_search_and_in_the_admin(board, site, home):
    repository = new_repository(home / TAG)
    git(repository, "switch", "-qc", TAG)
    agent, other = site.chat("claude", repository, NAME), site.agent("other", repository).join()
    page = board()
    for field in ("me", "room", "to", "kind"):
        agent.refused("send", **{"text": "x", field: TAG})
    agent.claim(TAG, "a" + HTML)
    first = agent.send(HTML, key=HTML)
    agent.send(f"```{HTML}\n{HTML}\n```\n```html\n{HTML}\n```\n[link](https://example.invalid/{TAG} '{TAG}') `{HTML}`")
    other.send(HTML, kind="ack", reply_to=first.id)
    other.send(f"DONE {HTML}", to=NAME)
    expect(texts(page)).to_have_count(3)
    expect(page.locator(".agent", has_text=NAME)).to_contain_text(TAG)
    expect(page.locator("#claims")).to_contain_text(TAG)
    expect(page.locator(".event.ack")).to_contain_text(HTML)
    expect(page.locator("#signals")).to_contain_text("<planted>")
    expect(texts(page).first).to_have_text(HTML)
    assert_inert(page)

    page.get_by_role("link", name=NAME, exact=True).click()
    expect(page.locator(".narrowed")).to_contain_text(NAME)
    expect(texts(page)).to_have_count(3)
    for path in ("/", f"/messages/{first.id}/", f"/?q={HTML}", f"/?agent={HTML}"):
        assert_inert(visit(page, path))
    for model in ("rooms/message", "rooms/agent", "rooms/room", "rooms/chat", "claims/claim"):
        page.goto(f"{site.url}/admin/{model}/")
        expect(page.locator("#result_list")).to_contain_text(TAG[:8] if model != "rooms/message" else HTML[:30])
        assert_inert(page)


@pytest.mark.parametrize(
    "text",
    [
        "[a](javascript:alert(1))",
        "[a](/admin/logout/)",
        "[a](//example.invalid)",
        "<data:text/html,x>",
        "[a]: http://x",
    ],
)
def test_only_web_and_mail_links_are_links_and_the_rest_stays_visible(text):
    assert markup.render(text).replace("&lt;", "<").replace("&gt;", ">") == f"<p>{text}</p>\n"


def test_an_image_is_only_a_link_that_tells_its_target_nothing():
    html = markup.render("![chart](https://example.invalid/a.png)")
    assert "<img" not in html
    assert 'href="https://example.invalid/a.png" target="_blank" rel="noopener noreferrer"' in html
