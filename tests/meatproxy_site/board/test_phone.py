"""At 375 by 667, with a finger."""

import pytest
from playwright.sync_api import expect

from rooms.models import Agent
from rooms.work import pausing
from tests.support.board.browser import PHONE, serious_violations, visit

# A message of several lines, under its heading.
READABLE_PX = 180


@pytest.fixture
def phone(board):
    return lambda path: board(path, viewport=PHONE, has_touch=True, is_mobile=True)


def fits(page):
    assert page.evaluate(
        "[...document.querySelectorAll('html, body, .top, .page, .transcript, .compose, .needs, .side')]"
        ".filter(box => box.scrollWidth > box.clientWidth).map(box => box.className)"
    ) == []  # fmt: skip
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert serious_violations(page) == [], (page.url, scheme)


def test_a_busy_board_can_be_read_and_reached(phone, site, busy):
    for name in ("one", "two", "three"):
        site.agent(name, "ember").call("session_ask", text=f"Shall {name} go on? " * 6, options=["Yes", "Not yet"])
    page = phone("/")
    for path in ("/", "/rooms/ember/"):
        visit(page, path)
        for part in (".compose button", "#text", "#search", "#show-side"):
            expect(page.locator(part)).to_be_in_viewport(ratio=1)
        assert page.locator("#transcript").bounding_box()["height"] >= READABLE_PX
        expect(page.get_by_role("link", name="more in Needs you")).to_be_in_viewport()
        fits(page)

    page.get_by_role("button", name="Agents and claims").tap()
    fits(page)
    page.get_by_label("Free src/limiter.py").tap()
    expect(page.locator("#claims")).not_to_contain_text("src/limiter.py")
    page.get_by_role("button", name="Agents and claims").tap()
    page.get_by_role("link", name="more in Needs you").tap()
    expect(page.locator(".need", has_text="three asks").get_by_role("button", name="Not yet")).to_be_visible()
    fits(page)

    visit(page, "/work-list/")
    task = page.get_by_role("cell", name="Token bucket on Redis")
    assert task.bounding_box()["width"] > PHONE["width"] * 0.7
    fits(page)


def test_send_stays_on_the_screen_under_many_pauses_a_long_question_and_a_long_draft(phone, site):
    for number in range(5):
        site.agent(f"agent-with-a-rather-long-name-{number}").call("session_ask", text="Why? " * 190)
    for agent in Agent.objects.all():
        pausing.pause(agent, "A reason of some length. " * 4)
    page = phone("/")
    page.get_by_label("Recipient").select_option(index=1)
    page.get_by_label("Message", exact=True).fill("line\n" * 30)
    expect(page.get_by_role("button", name="Send", exact=True)).to_be_in_viewport(ratio=1)
    assert page.locator(".compose-bar").bounding_box()["height"] < 2 * page.locator("#to").bounding_box()["height"]
    fits(page)


def test_a_finger_reaches_the_search_and_each_delivery_state(phone, site, claude, codex):
    claude.join(), codex.join()
    site.say_as_human("ember", "hello all")
    claude.read()
    page = phone("/rooms/ember/")
    page.locator(".receipt summary").tap()
    expect(page.get_by_text("codex: queued")).to_be_in_viewport(ratio=1)
    page.locator("#search").tap()
    assert page.locator("#search").bounding_box()["width"] > PHONE["width"] * 0.9
    page.keyboard.type("hello\n")
    expect(page.locator(".narrowed")).to_contain_text("hello")


def test_what_arrives_behind_the_side_panel_stays_unread(phone, claude):
    claude.join()
    page = phone("/rooms/ember/")
    page.get_by_role("button", name="Agents and claims").tap()
    claude.send("hello")
    expect(page.locator(".nav-link.room")).to_contain_text("1 unread")
    claude.claim("a.py")
    expect(page.locator("#claims")).to_contain_text("a.py")
    expect(page.locator(".message[data-unread]", has_text="hello")).to_be_attached()
    page.get_by_role("button", name="Agents and claims").tap()
    expect(page.locator(".nav-link.room")).not_to_contain_text("unread")
