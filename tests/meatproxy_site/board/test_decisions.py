from playwright.sync_api import expect

from tests.support.board.browser import serious_violations


def test_a_person_pins_and_unpins_a_decision(board, claude):
    claude.join()
    page = board("/rooms/ember/")
    page.get_by_label("A standing decision").fill("No <b>new</b> dependencies")
    claude.send("a message that redraws the board")
    expect(page.locator("#messages")).to_contain_text("redraws")
    page.get_by_role("button", name="Pin", exact=True).click()
    expect(page.locator(".decision")).to_have_text(["No <b>new</b> dependencies"])
    expect(page.get_by_label("A standing decision")).to_have_value("")
    assert "No <b>new</b> dependencies" in claude.prompt("go on")
    assert serious_violations(page) == []
    page.get_by_role("button", name="Unpin").click()
    expect(page.locator(".decision")).to_have_count(0)
