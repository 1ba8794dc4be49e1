from playwright.sync_api import expect

from tests.support.board.browser import browser, open_board, serious_violations  # noqa: F401
from tests.support.chats.saved import CodexChat
from tests.support.chats.steering import job_id, unrestricted


def test_the_board_follows_jobs_and_cancels_one(site, ember, runner, open_board):  # noqa: F811
    lead = unrestricted(site, ember).join()
    chat = CodexChat("Implement <b>milestones</b> for the next release", ember)
    page = open_board(site.sign_in_link(), "/rooms/ember/")
    expect(page.locator("#jobs")).to_have_count(0)

    answered, stuck, running = (
        job_id(lead.attempt("send_message", app="codex", chat=chat.id, text=text))
        for text in ("Where are you stuck?", "Run the tests", "Start with test_burst")
    )
    runner.take()
    runner("sent", id=running, chat_id=chat.id, how="steered")
    runner("finish", id=answered, reply="On the <img src=x> bucket size.")

    expect(page.locator("#jobs h2")).to_contain_text("2 running")
    expect(page.locator(f"#job-{running}")).to_contain_text("steered")
    page.locator(f"#job-{answered} summary").click()
    expect(page.get_by_text("On the <img src=x> bucket size.")).to_be_visible()
    page.get_by_label(f"Cancel job {stuck}").click()
    assert "the human cancelled it" in lead.attempt("wait_reply", job_id=stuck, timeout=60)
    expect(page.locator("#jobs h2")).to_contain_text("1 running")
    assert serious_violations(page) == []

    for path in ("job/", f"job/{answered}/change/", "approval/"):
        assert page.goto(f"{site.url}/admin/bridge/{path}").status == 200
    assert page.goto(f"{site.url}/admin/bridge/approval/add/").status == 403
