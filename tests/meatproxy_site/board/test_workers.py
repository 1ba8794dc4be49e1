"""Launching, approving and closing a worker on the board."""

from playwright.sync_api import expect

from tests.support.board.browser import PHONE, serious_violations
from tests.support.launching.crew import crew, stand_ins  # noqa: F401


def test_a_worker_is_launched_closed_and_resumed(crew, claude, open_board):  # noqa: F811
    claude.join()
    page = open_board(crew.server.sign_in_link(), "/rooms/ember/")
    panel = page.locator("#workers")
    page.on("dialog", lambda dialog: dialog.accept())

    page.get_by_label("Launch a worker").click()
    page.locator("#launch-name").fill("claude")
    page.locator("#launch-client").select_option("codex")
    page.locator("#launch-prompt").fill("- <b>One</b>\n- Two")
    page.get_by_role("button", name="Launch worker").click()
    expect(page.get_by_text("is taken by another chat")).to_be_visible()
    assert serious_violations(page) == []
    page.locator("#launch-name").fill("ada")
    page.get_by_role("button", name="Launch worker").click()

    worker = crew.started("ada", "codex").begin()
    assert worker.first_prompt == "- <b>One</b>\n- Two"
    expect(panel).to_contain_text("running")
    (worker.folder / "<i>notes").touch()
    panel.get_by_label("Close ada").click()
    expect(panel).to_contain_text("files of its own: <i>notes")
    assert not worker.is_running()
    page.wait_for_timeout(1500)

    panel.get_by_label("Resume ada").click()
    assert crew.started("ada", "codex").begin().session_id == worker.session_id


def test_a_leads_request_is_approved_with_one_click_on_a_phone(crew, claude, open_board):  # noqa: F811
    claude.call("launch", name="ada", client="claude", prompt="Write the tests")
    page = open_board(crew.server.sign_in_link(), "/rooms/ember/")
    page.set_viewport_size(PHONE)
    card = page.locator(".need")
    expect(card).to_contain_text("Write the tests")

    card.get_by_role("button", name="Launch").click()

    crew.started("ada").begin()
    expect(card).to_have_count(0)
    page.get_by_label("Launch a worker").click()
    expect(page.get_by_role("button", name="Launch worker")).to_be_in_viewport(ratio=1)
