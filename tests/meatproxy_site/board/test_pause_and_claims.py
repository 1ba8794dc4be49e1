import pytest
from playwright.sync_api import expect

from rooms.work import pausing
from tests.claims.test_waiting import queue_up
from tests.support.board.browser import browser, open_board, serious_violations  # noqa: F401
from tests.support.cast import http
from tests.support.claims.shell import news


@pytest.fixture
def board(site, open_board):  # noqa: F811
    return lambda path: open_board(site.sign_in_link(), path)


def test_a_person_pauses_one_agent_and_resumes_it_with_a_message(board, claude, codex):
    claude.join(), codex.join()
    page = board("/rooms/ember/")
    page.get_by_title("Pause claude").click()
    page.get_by_role("textbox", name="Reason").fill("<b>wrong</b> branch")
    page.keyboard.press("Enter")
    expect(page.locator(".paused")).to_contain_text("claude is paused. <b>wrong</b> branch")
    assert "paused you (<b>wrong</b> branch)" in news(claude)
    assert not news(codex).refused
    assert serious_violations(page) == []

    page.get_by_label("Message on resuming claude").fill("use main")
    codex.send("a message that redraws the board")
    expect(page.locator("#messages")).to_contain_text("redraws")
    page.get_by_role("button", name="Resume").click()
    expect(page.locator(".paused")).to_have_count(0)
    assert "resumed you" in news(claude)
    assert "(human) -> claude: use main" in claude.read()


@pytest.mark.parametrize(("path", "paused"), [("/rooms/ember/", "#ember"), ("/", "Everything")])
def test_pausing_a_room_or_everything_says_who_cannot_be_stopped(board, site, claude, ember, path, paused):
    claude.join(), site.agent("bot", ember).join()
    page = board(path)
    page.get_by_title("Pause bot").click()
    expect(page.get_by_text("It has no hooks")).to_be_visible()
    page.locator("#pause-room summary").click()
    expect(page.locator("#pause-room input")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".paused")).to_contain_text(f"{paused} is paused. bot has no hooks, so cannot be stopped")
    assert news(claude).refused
    page.get_by_role("button", name="Resume").click()
    expect(page.locator("#pause-room")).to_be_visible()
    assert not news(claude).refused


def test_the_agents_token_cannot_resume(site, claude):
    claude.join()
    answer = http.post(f"{site.url}/do/pauses/{pausing.pause(None).pk}/resume", headers=site.headers)
    assert answer.status_code == 403
    assert news(claude).refused


def test_the_board_says_what_an_agent_is_waiting_to_claim(board, claude, codex):
    codex.claim("src")
    waiting = queue_up(claude, "src/a.py")
    page = board("/rooms/ember/")
    expect(page.locator("#agents")).to_contain_text("Waiting to claim src/a.py")
    page.get_by_label("Free src").click()
    assert "Claimed" in waiting.result()
    expect(page.locator("#agents")).not_to_contain_text("Waiting to claim")
