import re
from zoneinfo import ZoneInfo

from playwright.sync_api import expect

from rooms.models import Message
from tests.support.board.browser import live, say, texts, visit
from tests.support.troubles import fail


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


def test_a_message_still_goes_only_to_the_chosen_agent_after_it_has_left(board, claude, codex):
    claude.join(), codex.join()
    page = board("/rooms/ember/")
    page.get_by_label("Recipient").select_option("codex")
    codex.end()
    expect(page.locator(".agent", has_text="codex").locator(".presence")).to_have_text("ended")
    say(page, "for codex alone")
    assert claude.read().texts == []


def test_a_message_to_a_stopped_agent_says_so(board, claude):
    fail(claude.join(), "usage_limit")
    page = board("/rooms/ember/")
    say(page, "go on")
    expect(page.get_by_text("Posted, but claude has hit its usage limit")).to_be_visible()


def test_a_refused_send_says_why_and_keeps_the_text(board, claude):
    claude.join()
    page = board("/rooms/ember/")
    page.get_by_label("Your name").fill("sam@home")
    page.get_by_label("Message", exact=True).fill("keep me")
    page.keyboard.press("Enter")
    expect(page.locator("#compose-error")).to_contain_text("Not sent. Refused: the name 'sam@home' contains '@'")
    expect(page.get_by_label("Message", exact=True)).to_have_value("keep me")
    page.get_by_label("Your name").fill("sam")
    page.get_by_role("button", name="Send").click()
    expect(texts(page)).to_have_text(["keep me"])
    expect(page.locator("#compose-error")).to_be_empty()


def test_events_are_quiet_done_closes_and_long_messages_fold(board, claude, codex):
    codex.join()
    page = board("/rooms/ember/", timezone_id="Asia/Kolkata", locale="en-GB")
    claude.claim("src/a.py")
    claude.send("\n".join(f"line {n}" for n in range(40)))
    claude.send("DONE: shipped\n```python\nreturn 1\n```")
    expect(page.locator(".event p")).to_have_text(["claude claimed src/a.py", "claude released src/a.py"])
    expect(page.locator(".done .outcome")).to_contain_text("Exchange closed after 1 turn")
    expect(page.locator(".done pre .k")).to_have_text("return")
    sent_at = Message.objects.get(is_done=True).created_at.astimezone(ZoneInfo("Asia/Kolkata"))
    expect(page.locator(".done time")).to_have_text(re.compile(f"^0?{sent_at.hour}:{sent_at:%M}$"))
    folded = texts(page).first.bounding_box()["height"]
    page.get_by_role("button", name="Show more").click()
    assert texts(page).first.bounding_box()["height"] > 3 * folded


def test_it_follows_the_end_only_while_the_reader_is_there_and_loads_older_on_scroll(board, site):
    for number in range(130):
        site.say_as_human("ember", f"old {number}")
    page = board("/rooms/ember/")
    expect(texts(page)).to_have_count(25)
    site.say_as_human("ember", "first arrival")
    expect(page.get_by_text("first arrival")).to_be_in_viewport()

    page.locator("#transcript").evaluate("transcript => transcript.scrollTop = 0")
    expect(texts(page)).to_have_count(76)
    expect(page.get_by_text("old 105", exact=True)).to_be_in_viewport()
    site.say_as_human("ember", "second arrival")
    expect(page.locator("#latest")).to_have_text("1 new")
    expect(page.get_by_text("old 105", exact=True)).to_be_in_viewport()
    page.locator("#transcript").evaluate("transcript => transcript.scrollTop = 0")
    expect(texts(page)).to_have_count(127)
    page.locator("#transcript").evaluate("transcript => transcript.scrollTop = 0")
    expect(texts(page)).to_have_text([*(f"old {n}" for n in range(130)), "first arrival", "second arrival"])
    expect(page.locator(".divider.day")).to_have_count(1)
    page.locator("#latest").click()
    expect(page.get_by_text("second arrival")).to_be_in_viewport()


def test_search_leads_to_a_message_in_its_place_and_on_to_the_live_end(board, site):
    site.say_as_human("other", "The Café elsewhere")
    site.say_as_human("ember", "Meet at the café")
    for number in range(70):
        site.say_as_human("ember", f"later {number}")
    page = board("/rooms/ember/")
    page.keyboard.press("/")
    page.keyboard.type('"CAFE')
    page.keyboard.press("Enter")
    expect(texts(page)).to_have_text(["Meet at the café"])
    assert live(page).evaluate("CSS.highlights.get('found').size") == 1
    page.get_by_role("link", name="Search all rooms").click()
    expect(texts(page)).to_have_text(["The Café elsewhere", "Meet at the café"])

    page.locator(".message .when").last.click()
    expect(page.locator(".linked")).to_contain_text("Meet at the café")
    expect(live(page).locator(".linked")).to_be_in_viewport()
    site.say_as_human("ember", "newest")
    page.locator("#newer").scroll_into_view_if_needed()
    expect(page.get_by_text("newest")).to_be_attached()
    site.say_as_human("ember", "live again")
    expect(texts(page)).to_have_text(["Meet at the café", *(f"later {n}" for n in range(70)), "newest", "live again"])
    expect(visit(page, "/?q=nowhere").get_by_text("No message has all of those words.")).to_be_visible()


def test_the_filter_keeps_what_is_from_or_to_one_agent(board, site):
    lead, api, web = (site.agent(name).join() for name in ("lead", "api", "web"))
    lead.send("to api", to="api"), lead.send("to web", to="web"), api.send("from api")
    page = board("/rooms/ember/")
    page.get_by_role("link", name="api", exact=True).click()
    expect(texts(page)).to_have_text(["to api", "from api"])
    web.send("from web"), web.send("to api again", to="api")
    expect(texts(page)).to_have_text(["to api", "from api", "to api again"])
    live(page).keyboard.press("Escape")
    expect(texts(page)).to_have_count(5)


def test_what_the_human_types_arrives_unchanged(board, claude):
    claude.join()
    typed = """run `ls` and $(date), it's "ok" & <b>100%</b> +café"""
    say(board("/rooms/ember/"), typed)
    assert claude.read().texts == [typed]
