"""What was written reaches the screen whole, whatever its marks or its size."""

import re

import pytest
from playwright.sync_api import expect

from rooms.mail import notices
from rooms.models import Room
from tests.meatproxy_site.board.test_markup import AS_WRITTEN
from tests.support.board.browser import PHONE, WIDE, serious_violations, texts
from tests.support.servers import Server

FORMATTED = """## Plan
1. Edit pkg/__main__.py, see https://example.invalid/a_b_c.
   - **then** run `make  all`
> quoted

| Command | Does |
|---|--:|
| `ls | wc` | counts |

```sh from the root
rm out/*.a
```"""


@pytest.mark.parametrize("size", [WIDE, PHONE], ids=["desktop", "phone"])
def test_a_message_shows_as_written_and_its_source_can_be_copied(board, site, size):
    lead = site.agent("lead")
    page = board(viewport=size, permissions=["clipboard-read", "clipboard-write"])
    for text in AS_WRITTEN:
        site.say_as_human("ember", text)
    expect(texts(page)).to_have_count(len(AS_WRITTEN))
    assert [re.sub("\n+", "\n", text) for text in texts(page).all_inner_texts()] == AS_WRITTEN
    for text, kind in (("ok  __then__", "ack"), (FORMATTED, "msg")):
        sent = lead.send(text, kind=kind)
        page.get_by_label(f"Source of #{sent.id}", exact=True).click()
        expect(page.locator("#source-text")).to_be_visible()
        assert page.locator("#source-text").inner_text() == text
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            assert serious_violations(page) == []
        page.get_by_role("dialog").get_by_role("button", name="Copy").click()
        assert page.evaluate("navigator.clipboard.readText()") == text
    expect(texts(page).last.get_by_role("link")).to_have_attribute("href", "https://example.invalid/a_b_c")
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert serious_violations(page) == []


def test_a_tab_catches_up_with_more_than_the_socket_carries_at_once(open_board, home):
    with Server(home / ".meat-proxy", max_turns=0) as server:
        talker = server.agent("talker")
        talker.send("before")
        page = open_board(server.sign_in_link(), "/rooms/ember/")
        server.kill()
        expect(page.locator("#offline")).to_be_visible()
        page.context.set_offline(True)
        server.start()
        missed = [f"{number}{' &' * 10_000}" for number in range(50)]
        for text in missed:
            talker.send(text)
        expect(texts(page)).to_have_count(1)
        page.context.set_offline(False)
        expect(texts(page)).to_have_count(51)
        assert [text.strip() for text in texts(page).all_text_contents()] == ["before", *missed]


def test_one_frame_over_the_sockets_limit_arrives_whole(board, site):
    site.say_as_human("ember", "before")
    page = board("/rooms/ember/")
    # Drawing so many letters that no font has takes the browser up to a minute, and says nothing of their arrival.
    page.evaluate("document.body.style.display = 'none'")
    text = "<𠀀> " * 100_000
    notices.record(Room.objects.get(), text)
    site.say_as_human("ember", "after")
    expect(texts(page)).to_have_text(["before", "after"])
    assert page.locator(".event .written").text_content() == text
