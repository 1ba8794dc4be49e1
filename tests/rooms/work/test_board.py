"""The Work list page, asks in Needs you, and their admin, in a real browser."""

from playwright.sync_api import expect

from rooms.models import Ask
from tests.support.board.browser import NARROW, browser, live, open_board, serious_violations  # noqa: F401
from tests.support.cast import http
from tests.support.entries import asks_of

MARKUP = "<img src=x onerror=alert(1)>"


def groups(page):
    rows = page.locator("#work-list tbody").all()
    return {
        row.locator(".work-group").inner_text().strip().rpartition(" ")[0]: row.locator(".work-name").all_inner_texts()
        for row in rows
    }


def test_the_work_list_shows_observed_beside_reported_and_groups_by_lane_or_ticket(site, claude, codex, open_board):  # noqa: F811
    site.agent("finished").call("session_update", task="Old work", status="done")
    site.advance(hours=7)
    claude.call("session_update", task="Add the limiter", status="working", lane="api", ticket="ENG-12", role="lead")
    site.advance(minutes=6)
    codex.call("session_update", task=MARKUP, status="blocked", lane="API", ticket="ember#7", stage="REVIEW")
    site.agent("script", "launch").join()
    page = open_board(site.sign_in_link(), "/work-list/")
    assert groups(page) == {"api": ["claude", "codex"], "No lane": ["script"]}

    def cells(name):
        return page.locator("tr", has=page.locator(".work-name", has_text=name)).locator("td")

    expect(cells("claude")).to_contain_text(["lead", "stale", "working", "Add the limiter"])
    expect(cells("codex")).to_contain_text(["#ember", "busy", "blocked", MARKUP])
    expect(cells("script")).to_contain_text(["other", "not listening", "unreported"])
    claude.hook("UserPromptSubmit", prompt="Next")
    expect(cells("claude").nth(2)).to_contain_text("needs an update")
    expect(cells("claude").nth(1)).not_to_contain_text("stale")
    assert serious_violations(page) == []

    with page.expect_navigation():
        page.get_by_label("Group by").select_option("ticket")
    assert groups(live(page)) == {"ember#7": ["codex"], "ENG-12": ["claude"], "No ticket": ["script"]}
    with page.expect_navigation():
        page.get_by_role("link", name="1 finished and hidden").click()
    assert groups(live(page))["No ticket"] == ["finished", "script"]
    with page.expect_navigation():
        page.get_by_label("Status").select_option("blocked")
    assert groups(live(page)) == {"ember#7": ["codex"]}


def test_the_filters_agree_with_the_rows_after_back_and_clearing_them_keeps_the_grouping(site, claude, open_board):  # noqa: F811
    claude.call("session_update", task="Add the limiter", status="working", ticket="ENG-12")
    page = open_board(site.sign_in_link(), "/work-list/?by=ticket")
    with page.expect_navigation():
        page.get_by_label("Hide stale").check()
    with page.expect_navigation():
        live(page).get_by_label("Status").select_option("blocked")
    page.go_back()
    expect(page.get_by_label("Status")).to_have_value("")
    expect(page.get_by_label("Hide stale")).to_be_checked()
    page.go_back()
    expect(page.get_by_label("Hide stale")).not_to_be_checked()
    page.go_forward(), page.go_forward()
    expect(page.get_by_label("Status")).to_have_value("blocked")
    with page.expect_navigation():
        page.get_by_role("link", name="Clear the filters").click()
    assert groups(live(page)) == {"ENG-12": ["claude"]}


def test_an_ask_is_answered_by_button_or_in_words_or_dismissed(site, claude, codex, open_board):  # noqa: F811
    claude.join()
    page = open_board(site.sign_in_link(), "/rooms/ember/", color_scheme="dark")
    codex.call("session_update", task="Ship", status="waiting", ask={"text": "Order?", "options": ["api", MARKUP]})
    card = page.locator(".need", has_text="codex asks")
    expect(page.locator(".agent", has_text="codex")).to_contain_text("needs you")
    assert page.title().startswith("(1)")
    assert serious_violations(page) == []
    waiting = codex.park()
    card.get_by_role("button", name=MARKUP).click()
    assert waiting.result().texts == [f"Answer to your ask: {MARKUP}"]
    expect(card).to_have_count(0)

    long = f"{'Why? ' * 100}The end."
    codex.call("session_ask", text=long)
    expect(card).to_contain_text(long)
    card.get_by_role("textbox").fill("Half typed")
    claude.call("session_ask", text="Deploy?", kind="approve")
    other = page.locator(".need", has_text="claude asks: Deploy?")
    expect(other).to_be_visible()
    waiting = codex.park()
    page.keyboard.press("Enter")
    assert waiting.result().texts == ["Answer to your ask: Half typed"]

    # What was typed for one ask is not left standing under the next.
    other.get_by_role("textbox").fill("yes")
    claude.call("session_ask", text="Drop the database?", kind="approve")
    other = page.locator(".need", has_text="Drop the database?")
    expect(other.get_by_role("textbox")).to_have_value("")
    page.set_viewport_size(NARROW)
    other.get_by_role("button", name="Dismiss").click()
    expect(other).to_have_count(0)
    assert claude.read().texts == []


def test_the_agents_token_opens_none_of_the_boards_ask_actions(site, codex):
    codex.call("session_ask", text="Push?", options=["yes", "no"])
    for action in ("answer", "options/1", "dismiss"):
        url = f"{site.url}/do/asks/{Ask.objects.get().pk}/{action}"
        assert (
            http.post(url, data={"answer": "yes"}, headers={"authorization": f"Bearer {site.key()}"}).status_code == 403
        )
    assert len(asks_of(site, "codex")) == 1
