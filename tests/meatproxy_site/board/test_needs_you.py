from playwright.sync_api import expect

from rooms.mail import unheard
from tests.support.board.browser import visit

# Headless Chromium has nowhere to show a notification.
RECORD_NOTIFICATIONS = """
window.notified = [];
window.Notification = class {
  static permission = "granted";
  static requestPermission = async () => "granted";
  constructor(title) { notified.push(title); }
};"""


def test_a_room_at_its_cap_needs_you_until_you_keep_it_going(board, site, claude, codex):
    site.configure(max_turns=2)
    codex.join()
    page = board("/needs-you/")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    claude.send("one"), claude.send("two")
    claude.refused("send", text="three")
    expect(page).to_have_title("(1) Needs you · Meat Proxy")
    expect(page.locator(".need")).to_contain_text("Turn cap reached (2/2)")
    expect(page.locator(".need")).to_contain_text("What claude tried to send is kept")
    page.get_by_role("button", name="Keep going").click()
    expect(page).to_have_title("Needs you · Meat Proxy")
    assert "(human): Keep going." in claude.read()
    assert codex.read().texts == ["one", "two", "three", "Keep going."]
    claude.send("four")
    expect(visit(page, "/rooms/ember/").locator("#turns")).to_contain_text("turn 1/2")


def test_mail_that_nobody_hears_needs_you_until_it_is_read_or_dismissed(board, site):
    lead = site.agent("lead")
    lead.send("are you there?", to="codex")
    page = board("/rooms/ember/", permissions=["clipboard-read", "clipboard-write"])
    expect(page.locator(".need h2")).to_have_text("codex has not joined")
    page.get_by_role("button", name="Copy prompt").click()
    expect(page.locator("#toast")).to_have_text("Copied.")
    assert page.evaluate("navigator.clipboard.readText()") == 'Listen on Meat Proxy as "codex" in room "ember".'
    codex = site.agent("codex")
    codex.read()
    expect(page.locator(".need")).to_have_count(0)

    lead.send("and now?", to="codex")
    assert not unheard.find(), "an agent without hooks gets time between two calls"
    site.advance(minutes=3)
    expect(page.locator(".need h2")).to_have_text("codex is not listening")
    page.get_by_role("button", name="Dismiss").click()
    expect(page.locator(".need")).to_have_count(0)
    assert codex.read().texts == ["and now?"]


def test_a_done_expired_mail_and_mail_to_a_busy_chat_need_nobody(site, claude, codex):
    codex.join(), site.agent("plain").join()
    claude.send("soon stale", to="plain", expires_s=60)
    claude.send("when you have a moment", to="codex")
    claude.send("DONE", to="plain")
    site.advance(minutes=3)
    assert unheard.find() == []
    codex.end()
    assert [(mail.agent.name, mail.total) for mail in unheard.find()] == [("codex", 1)]


def test_notifications_fire_once_asked_for_on_a_need_and_on_done(board, site):
    page = board("/needs-you/")
    page.evaluate(RECORD_NOTIFICATIONS + "0")
    site.agent("lead", "quiet").send("hello", to="early")
    expect(page.locator(".need")).to_have_count(1)
    page.get_by_role("button", name="Notifications").click()
    expect(page.get_by_role("button", name="Notifications")).to_have_attribute("aria-pressed", "true")
    site.agent("lead").send("hello", to="codex")
    expect(page.locator(".need")).to_have_count(2)
    site.agent("lead").send("DONE")
    expect(page.locator("#signals a")).to_have_count(3)
    assert page.evaluate("notified") == ["codex has not joined", "lead is done"]


def test_the_tray_shows_two_cards_names_the_rest_and_keeps_one_that_is_being_answered(board, site, claude, codex):
    site.agent("plain").join()
    site.agent("lead").send("are you there?", to="plain")
    claude.call("session_ask", text="Merge?"), codex.call("session_ask", text="Deploy?")
    site.agent("lead").call("session_ask", text="Tag it?")
    page = board()
    shown = page.locator(".need:visible h2")
    expect(shown).to_have_text(["claude asks: Merge?", "codex asks: Deploy?"])
    expect(page.locator(".needs-rest")).to_have_text("1 more · lead asks: Tag it?")
    page.get_by_label("Answer codex").fill("not ye")
    page.get_by_label("Message", exact=True).focus()
    site.advance(minutes=3)
    expect(shown).to_have_text(["plain is not listening", "claude asks: Merge?", "codex asks: Deploy?"])
    expect(page.get_by_label("Answer codex")).to_have_value("not ye")
