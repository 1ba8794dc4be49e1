"""Requests on the board and in the admin, in a real browser."""

# ruff: noqa: F811
from playwright.sync_api import expect

from secrets_gate.models import SecretRequest
from tests.support.board.browser import browser, open_board, serious_violations  # noqa: F401
from tests.support.secrets_gate.calls import Call, with_secret


def post_answer(page, pk, text):
    token = next(cookie["value"] for cookie in page.context.cookies() if "csrf" in cookie["name"])
    address = page.evaluate("location.origin") + f"/do/requests/{pk}/answer"
    return page.request.post(address, form={"text": text}, headers={"X-CSRFToken": token})


def test_the_board_shows_a_secret_request_and_can_deny_it_but_not_answer_it(site, claude, human, ember, open_board):
    claude.join()
    page = open_board(site.sign_in_link(), "/rooms/ember/")
    call = with_secret(claude, ["touch", "ran", "<img src=x>"])
    window = human.window()
    card = page.locator(".need", has_text="needs a secret")
    card.get_by_text("Answer in the window on your screen").click()
    expect(card.locator("pre")).to_have_text(window.text)
    assert card.locator("input, textarea, img").count() == 0
    assert serious_violations(page) == []
    assert "only a draft" in post_answer(page, SecretRequest.objects.get().pk, "hunter2").text()

    card.get_by_role("button", name="Deny").click()
    window.wait_until_closed()
    assert call.result()["status"] == "denied"
    expect(card).to_have_count(0)
    expect(page.locator("#secret-requests")).to_contain_text("denied on the board")
    assert not (ember / "ran").exists()


def test_a_draft_is_answered_on_the_board_and_the_first_answer_wins(site, claude, human, open_board):
    page = open_board(site.sign_in_link(), "/needs-you/")
    call = Call(claude, "ask_user", purpose="PR text", draft="Adds a limiter.</textarea>")
    window = human.window()
    page.get_by_text("Answer here").click()
    text = page.get_by_label("Text for the agent")
    expect(text).to_have_value("Adds a limiter.</textarea>")
    text.fill("Adds a rate limiter.\nZoë")
    page.get_by_role("button", name="Send text").click()
    assert call.result() == {"status": "answered", "text": "Adds a rate limiter.\nZoë"}
    window.wait_until_closed()

    call = Call(claude, "ask_user", purpose="hosts")
    human.window().answer("from the window")
    assert call.result()["text"] == "from the window"
    assert "no longer waiting (answered)" in post_answer(page, SecretRequest.objects.latest("pk").pk, "late").text()


def test_the_admin_lists_requests_and_denies_one_but_changes_nothing_else(site, claude, human, open_board):
    call = with_secret(claude, ["true"])
    window = human.window()
    page = open_board(site.sign_in_link())
    page.locator("#secret-requests").get_by_role("link", name="All").click()
    listing = page.url
    page.locator("#result_list tbody th a").click()
    expect(page.locator("pre")).to_have_text(window.text)
    assert page.locator("[name=_save], .deletelink").count() == 0
    page.goto(listing)
    page.locator("[name=_selected_action]").check()
    page.locator("select[name=action]").select_option("deny")
    page.locator("button[name=index]").click()
    window.wait_until_closed()
    assert call.result()["status"] == "denied"
