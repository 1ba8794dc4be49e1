"""What is typed into a card outlives the card."""

import re

import pytest
from playwright.sync_api import expect

from rooms.models import Ask, Room
from rooms.work import asks, pausing
from secrets_gate import requests
from secrets_gate.models import SecretRequest
from tests.support.board.browser import PHONE, WIDE, serious_violations, visit
from tests.support.secrets_gate.calls import Call

ENDINGS = {
    "has withdrawn this question": lambda chat: chat.call("session_ask"),
    "has replaced this question": lambda chat: chat.call("session_ask", text="Which cache?"),
    "has left": lambda chat: chat.server.cli("retire", "claude@ember", check=True),
    "was answered by kim: “Postgres”": lambda chat: asks.answer(Ask.objects.get(), "kim", "Postgres"),
    "was dismissed": lambda chat: asks.dismiss(Ask.objects.get()),
}


@pytest.mark.parametrize("line", ENDINGS)
def test_an_answer_stays_with_a_line_that_says_what_happened(board, claude, line):
    claude.call("session_ask", text="Which store?")
    page = board("/rooms/ember/")
    page.get_by_label("Answer claude").fill("Redis, ")
    ENDINGS[line](claude)
    card = page.locator(".need.kept")
    expect(card.get_by_role("status")).to_contain_text(line)
    page.keyboard.type("and no cluster\n")
    expect(page.locator("#toast")).to_contain_text("Not sent")
    expect(card.get_by_role("textbox")).to_have_value("Redis, and no cluster")
    assert page.url.endswith("/rooms/ember/")
    assert not Ask.objects.filter(answer__startswith="Redis").exists()
    card.get_by_role("button", name="Discard").click()
    expect(card).to_have_count(0)


@pytest.mark.parametrize(("path", "viewport"), [("/needs-you/", WIDE), ("/rooms/ember/", PHONE)], ids=["page", "phone"])
def test_an_answer_can_be_copied_or_taken_to_the_reworded_question(board, claude, codex, path, viewport):
    claude.call("session_ask", text="Which store?"), codex.call("session_ask", text="Deploy?")
    page = board(path, viewport=viewport, permissions=["clipboard-read", "clipboard-write"])
    page.get_by_label("Answer claude").fill("Redis")
    claude.call("session_ask", text="Which store, for three workers?")
    page.get_by_role("button", name="Copy").click()
    assert page.evaluate("navigator.clipboard.readText()") == "Redis"
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert serious_violations(page) == []
    page.get_by_role("button", name="Use for the new one").click()
    page.keyboard.type(", still\n")
    expect(page.locator(".need h2")).to_have_text(["codex asks: Deploy?"])
    assert claude.read().texts == ["Answer to your ask: Redis, still"]


def test_a_card_that_only_had_the_caret_takes_the_next_keys_and_goes_with_the_caret(board, claude):
    claude.call("session_ask", text="Which store?")
    page = board("/rooms/ember/")
    page.get_by_label("Answer claude").click()
    claude.call("session_ask")
    expect(page.locator(".kept")).to_be_visible()
    page.keyboard.press("n"), page.keyboard.press("Backspace"), page.keyboard.press("Escape")
    expect(page.locator(".need")).to_have_count(0)
    assert page.url.endswith("/rooms/ember/")


@pytest.mark.parametrize("arrives", [True, False])
def test_a_card_that_goes_while_its_answer_is_on_the_way_stays_only_if_that_fails(board, claude, arrives):
    claude.call("session_ask", text="Which store?")
    page, held = board("/needs-you/"), []
    page.route("**/do/**", lambda route: held.append(route))
    page.get_by_label("Answer claude").fill("Redis")
    with page.expect_request("**/do/**"):
        page.keyboard.press("Enter")
    expect(page.locator("form.htmx-request")).to_be_visible()
    if not arrives:
        claude.call("session_ask")
    response = held[0].fetch()
    expect(page.get_by_text("Nothing needs you")).to_be_attached()
    held[0].fulfill(response=response)
    if arrives:
        expect(page.locator(".need")).to_have_count(0)
    else:
        expect(page.locator(".kept")).to_contain_text("withdrawn")
        expect(page.get_by_label("Answer claude")).to_have_value("Redis")


def test_an_answer_follows_its_card_to_another_page(board, claude):
    claude.call("session_ask", text="Which store?")
    page = board("/rooms/ember/")
    page.get_by_label("Answer claude").fill("Redis")
    expect(visit(page, "/needs-you/").get_by_label("Answer claude")).to_have_value("Redis")


def test_a_request_shows_its_time_left_and_its_edited_draft_outlives_it(board, site, claude, desk):
    site.configure(timeout_s=600)
    page = board("/needs-you/")
    Call(claude, "ask_user", purpose="PR text", draft="Adds a limiter.")
    window = desk.window()
    expect(page.locator(".need-time")).to_have_text("10m left")
    page.get_by_text("Answer here").click()
    page.get_by_label("Text for the agent").fill("Adds a rate limiter")
    requests.close(requests.unanswered(), SecretRequest.Status.EXPIRED)
    window.wait_until_closed()
    expect(page.locator(".kept")).to_contain_text("This request has expired: not answered in time.")
    page.keyboard.type(", and tests.")
    expect(page.get_by_label("Text for the agent")).to_have_value("Adds a rate limiter, and tests.")


def test_the_other_cards_that_expire_show_their_time_left(board, site):
    site.configure(max_turns=1)
    site.agent("lead").send("quick", to="codex", expires_s=300)
    page = board("/needs-you/")
    expect(page.locator(".need", has_text="Turn cap").locator(".need-time")).to_have_text("just now")  # It stays.
    mail = page.locator(".need", has_text="codex has not joined").locator(".need-time")
    expect(mail).to_have_text(re.compile("[45]m left"))
    site.say_as_human("ember", "this one keeps", to="codex")
    expect(mail).to_have_text("just now")


def test_a_reason_and_a_message_on_resuming_outlive_their_forms(board, claude):
    claude.join()
    page = board("/rooms/ember/")
    page.locator("#pause-room summary").click()
    page.locator("#pause-room input").fill("wrong bra")
    pause = pausing.pause(Room.objects.get())
    expect(page.locator("#pause-room")).to_contain_text("paused from elsewhere")
    page.keyboard.type("nch")
    expect(page.locator("#pause-room input")).to_have_value("wrong branch")
    page.keyboard.press("Escape")
    expect(page.locator("#pause-room")).to_have_count(0)

    page.get_by_label("Message on resuming").fill("use ma")
    pausing.resume(pause)
    expect(page.locator(".paused")).to_contain_text("This pause has been lifted.")
    page.keyboard.type("in")
    expect(page.get_by_label("Message on resuming")).to_have_value("use main")


def test_a_reason_outlives_the_agent_that_it_was_for(board, claude):
    claude.join()
    page = board("/rooms/ember/")
    page.get_by_title("Pause claude").click()
    page.get_by_role("textbox", name="Reason").fill("wrong branch")
    claude.end()
    expect(page.locator(".kept")).to_contain_text("claude has left.")
    expect(page.get_by_role("textbox", name="Reason")).to_be_focused()


@pytest.mark.parametrize("text", ["Which store?\nRedis is up.", "Which store? " + "It matters. " * 20 + "Redis is up."])
def test_a_long_question_is_shown_whole_and_once(board, claude, text):
    claude.call("session_ask", text=text)
    shown = board("/needs-you/").locator(".need").inner_text()
    assert (shown.count("Which store?"), shown.count("Redis is up.")) == (1, 1)
