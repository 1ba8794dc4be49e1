from playwright.sync_api import expect

from tests.board.browser import say


def texts(page):
    return page.locator(".message .prose")


def test_a_message_arrives_live_and_its_delivery_state_follows(board, claude, codex):
    codex.join()
    page = board("/rooms/ember/")
    claude.send("Add the **limiter**", to="codex")
    message = page.locator(".message")
    expect(message.locator("header")).to_contain_text("claude → codex")
    expect(message.locator(".prose strong")).to_have_text("limiter")
    expect(message.locator(".receipt")).to_have_text("queued")
    codex.read()
    expect(message.locator(".receipt")).to_have_text("submitted")


def test_the_human_steers_one_agent_under_a_remembered_name(board, claude, codex):
    claude.join()
    waiting = codex.park()
    page = board("/rooms/ember/")
    expect(page.locator(".agent", has_text="codex").locator(".presence")).to_have_text("listening")
    page.get_by_label("Your name").fill("sam")
    page.get_by_label("Recipient").select_option("codex")
    page.get_by_label("Message", exact=True).fill("Use Redis")
    page.keyboard.press("Shift+Enter")
    page.keyboard.type("not memory")
    page.keyboard.press("Enter")
    assert "sam (human) -> codex: Use Redis\n  not memory" in waiting.result()
    assert claude.read().texts == []
    expect(page.locator(".message.human")).to_contain_text("not memory")
    page.reload()
    say(page, "And test it")
    assert "sam (human): And test it" in claude.read()


def test_what_is_typed_and_chosen_survives_updates(board, site, claude, codex):
    claude.join(), codex.join()
    page = board()
    page.get_by_label("Recipient").select_option("codex")
    page.get_by_label("Message", exact=True).fill("half a thou")
    site.agent("aaron", "ember").send("hello")
    site.agent("other", "alpha").send("hello")
    expect(page.locator(".agent")).to_have_count(4)
    page.keyboard.type("ght")
    page.keyboard.press("Enter")
    expect(page.locator(".message.human")).to_contain_text("half a thought")
    assert codex.read().texts == ["hello", "half a thought"]
    assert claude.read().texts == ["hello"]
