from playwright.sync_api import expect

from tests.support.board.browser import serious_violations, visit


def test_an_ended_chats_report_and_ask_stay_on_the_board_with_when_and_why(board, site, claude, codex):
    claude.join()
    codex.call("session_update", task="Add the limiter", status="blocked", ask={"text": "By user or by key?"})
    codex.end()
    site.advance(hours=9)
    page = board("/rooms/ember/")
    row = page.locator('.agent[data-presence="ended"]')
    for shown in ("codex", "9h ago", "Add the limiter", "Its client closed it"):
        expect(row).to_contain_text(shown)
    expect(page.locator(".need", has_text="By user or by key?")).to_contain_text("waits for the next chat")
    assert serious_violations(page) == []

    row = visit(page, "/work-list/").locator('tr[data-presence="ended"]')
    for shown in ("ended", "9h ago", "Its client closed it", "Add the limiter", "Asks: By user or by key?"):
        expect(row).to_contain_text(shown)
