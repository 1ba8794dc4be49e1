"""For every eye and hand: both themes, half a screen, and the keyboard alone."""

from playwright.sync_api import expect

from tests.support.board.browser import NARROW, live, serious_violations, texts, visit


def check(page):
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert serious_violations(page) == [], (page.url, scheme)


def test_axe_finds_nothing_serious_in_either_theme_and_half_a_laptop_fits(board, site, busy):
    page = board()
    check(page)
    for path in ("/needs-you/", "/work-list/"):
        check(visit(page, path))
    page.set_viewport_size(NARROW)
    visit(page, "/rooms/ember/")
    check(page)
    for part in ("#text", "#search", "#turns", "#agents", "#nav-needs-you"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    assert page.evaluate("[document.body, transcript].every(box => box.scrollWidth <= box.clientWidth)")
    page.keyboard.press("?")
    check(page)
    page.goto(f"{site.url}/signed-out/")
    check(page)


def test_the_board_works_by_keyboard_alone(board, site):
    site.say_as_human("alpha", "first"), site.say_as_human("alpha", "and more")
    talker = site.agent("talker", "beta")
    talker.send("second")
    page = board("/rooms/alpha/")
    press = page.keyboard.press
    press("?")
    expect(page.get_by_role("dialog", name="Keyboard shortcuts")).to_be_visible()
    press("Escape"), press("k"), press("k")
    expect(page.locator(".message").first).to_be_focused()
    for key, path in (("u", "/rooms/beta/"), ("[", "/rooms/alpha/"), ("n", "/needs-you/"), ("a", "/")):
        press(key)
        page.wait_for_url(site.url + path)
        live(page)
    press("c")
    page.keyboard.type("a ? is only text here\n")
    expect(texts(page).last).to_have_text("a ? is only text here")
    assert talker.read().texts == ["a ? is only text here"]


def test_the_first_run_checks_the_install_and_gives_way_to_the_first_message(board, site, home):
    (home / ".claude").mkdir()
    page = board(permissions=["clipboard-read", "clipboard-write"])
    client = page.locator(".first-run p", has_text="Claude Code")
    expect(client.locator(".tag")).to_have_text("not connected")
    check(page)
    installed = site.cli("install", "--no-service", "--client", "claude")
    page.reload()
    expect(client.locator(".tag"), installed.stdout + installed.stderr).to_have_text("connected")
    for purpose, words in (("listen", "listen for instructions"), ("lead", "ask the other agent")):
        live(page).get_by_label(f"Copy the prompt to {purpose}").click()
        assert words in page.evaluate("navigator.clipboard.readText()")
    site.agent("lead").send("hello")
    expect(page.locator(".first-run")).to_be_hidden()
    expect(page.get_by_label("Room", exact=True)).to_have_value("ember")
