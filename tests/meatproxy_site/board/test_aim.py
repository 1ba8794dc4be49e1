"""A click or a key does what it was aimed at, and does it once."""

import pytest
from playwright.sync_api import expect

from claims.models import Claim
from rooms.models import Agent, Ask, Message, Pause, Room
from rooms.work import pausing
from tests.support.board.browser import PHONE, WIDE, centre_of, lose_next_answer


def two_asks(claude, codex):
    for chat in (claude, codex):
        chat.call("session_ask", text="Merge?", options=["Yes", "No"])
    return "/needs-you/", "Yes", Ask.objects.open()


def two_claims(claude, codex):
    claude.claim("a.py"), codex.claim("b.py")
    return "/rooms/ember/", "Free", Claim.objects.all()


def two_pauses(claude, codex):
    claude.join(), codex.join()
    for agent in Agent.objects.order_by("pk"):
        pausing.pause(agent)
    return "/rooms/ember/", "Resume", Pause.objects.all()


def posts_of(page):
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    return posts


@pytest.fixture
def still_board(board):
    """A board whose timers run only when the test lets time pass."""

    def opener(path, **options):
        page = board(path, **options)
        page.clock.install()
        page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 1)
        return page

    return opener


@pytest.mark.parametrize("scene", [two_asks, two_claims, two_pauses])
def test_the_button_that_slides_under_the_pointer_takes_no_click(still_board, claude, codex, scene):
    path, name, left = scene(claude, codex)
    page = still_board(path)
    posts, buttons = posts_of(page), page.get_by_role("button", name=name)
    point = centre_of(buttons.first)
    page.mouse.click(*point)
    expect(buttons).to_have_count(1)
    page.mouse.down(click_count=2), page.mouse.up(click_count=2)
    page.mouse.click(*point)
    expect(page.locator("#toast")).to_contain_text("only just moved")
    assert (len(posts), left.count()) == (1, 1)

    page.clock.run_for(1000)
    page.mouse.down(click_count=2), page.mouse.up(click_count=2)
    assert len(posts) == 1, "a double-click may be set to be that slow"
    page.mouse.down(click_count=3), page.mouse.up(click_count=3)
    expect(page.locator("#toast")).to_contain_text("Quick clicks count as one")
    page.mouse.click(*point)
    expect(buttons).to_have_count(0)


def test_a_card_that_is_replaced_under_the_finger_takes_no_tap(still_board, claude):
    claude.call("session_ask", text="Run the tests?", options=["Yes", "No"])
    page = still_board("/rooms/ember/", viewport=PHONE, has_touch=True)
    posts, point = posts_of(page), centre_of(page.get_by_role("button", name="Yes"))
    claude.call("session_ask", text="Drop the database?", options=["Yes", "No"])
    expect(page.locator(".need h2")).to_contain_text("Drop the database?")
    page.touchscreen.tap(*point)
    expect(page.locator("#toast")).to_contain_text("only just moved")
    assert posts == []


def test_a_button_that_has_just_appeared_takes_no_key_but_a_moved_field_goes_on(still_board, claude, codex):
    claude.call("session_ask", text="Which store?")
    page = still_board("/rooms/ember/")
    posts = posts_of(page)
    page.get_by_label("Answer claude").fill("Red")
    codex.call("session_ask", text="Deploy?", options=["Yes", "No"])
    expect(page.locator(".need")).to_have_count(2)
    page.keyboard.type("is\n")
    expect(page.locator(".need")).to_have_count(1)
    assert claude.read().texts == ["Answer to your ask: Redis"]
    for key in ("Enter", "Space"):
        page.get_by_role("button", name="Yes").press(key)
    expect(page.locator("#toast")).to_contain_text("only just moved")
    assert len(posts) == 1


@pytest.mark.parametrize("caret", ["#text", "#transcript"])
def test_what_is_typed_for_a_field_that_refused_the_click_goes_nowhere_else(still_board, claude, caret):
    claude.join()
    page = still_board("/rooms/ember/")
    page.locator(caret).focus()
    claude.call("session_ask", text="Drop the database?")
    posts, box = posts_of(page), page.get_by_label("Answer claude").bounding_box()
    point = box["x"] + 9, box["y"] + 9
    page.mouse.click(*point)
    page.keyboard.type("no\n")
    expect(page.locator("#toast")).to_contain_text("Click it again")
    assert (posts, page.locator("#text").input_value()) == ([], "")

    page.clock.run_for(1000)
    page.mouse.click(*point)
    page.keyboard.type("no\n")
    expect(page.locator(".need")).to_have_count(0)
    assert claude.read().texts == ["Answer to your ask: no"]


@pytest.mark.parametrize("control", [".when", ".receipt summary"])
def test_what_a_new_message_moves_takes_no_click_and_says_so(still_board, site, claude, codex, control):
    claude.join(), codex.join()
    site.say_as_human("ember", "first")
    page = still_board("/rooms/ember/")
    point = centre_of(page.locator(control))
    site.say_as_human("ember", "second")
    expect(page.locator(".when")).to_have_count(2)
    page.mouse.click(*point)
    expect(page.locator("#toast")).to_contain_text("only just moved")


def test_a_held_enter_opens_the_pause_menu_and_pauses_nobody(board, claude):
    claude.join()
    page = board("/rooms/ember/")
    posts = posts_of(page)
    page.locator("#pause-room summary").focus()
    page.keyboard.down("Enter")
    expect(page.locator("#pause-room input")).to_be_focused()
    page.keyboard.down("Enter"), page.keyboard.up("Enter")
    page.keyboard.type("lunch\n")
    expect(page.locator(".paused")).to_contain_text("lunch")
    assert len(posts) == 1


@pytest.mark.parametrize("viewport", [WIDE, PHONE], ids=["wide", "phone"])
def test_a_busy_transcript_holds_up_no_button(still_board, claude, codex, viewport):
    codex.join().call("session_ask", text="Merge?", options=["Yes", "No"])
    claude.join()
    page = still_board("/rooms/ember/", viewport=viewport)
    point = centre_of(page.get_by_role("button", name="Yes"))
    claude.send("one more thing")
    expect(page.get_by_text("one more thing")).to_be_visible()
    page.mouse.click(*point)
    expect(page.locator(".need")).to_have_count(0)


def test_keep_going_is_said_once_across_a_lost_answer_and_a_second_tab(board, site, claude, codex):
    codex.join(), claude.send("one")
    tabs = [board("/rooms/ember/") for _ in range(2)]
    for tab in tabs:
        tab.route_web_socket("**/live/**", lambda socket: None)
        tab.reload()
    lose_next_answer(tabs[0])
    tabs[0].get_by_role("button", name="Keep going").click()
    expect(tabs[0].locator("#toast")).to_contain_text("did not answer")
    claude.send("two")
    for tab in tabs:
        with tab.expect_response("**/keep-going*"):
            tab.get_by_role("button", name="Keep going").click()
    assert codex.read().texts == ["one", "Keep going.", "two"]


@pytest.mark.parametrize("scene", [two_asks, two_claims, two_pauses])
def test_an_action_that_is_repeated_after_a_lost_answer_changes_nothing_more(board, claude, codex, scene):
    path, name, left = scene(claude, codex)
    page = board(path)
    page.route_web_socket("**/live/**", lambda socket: None)
    page.reload()
    lose_next_answer(page)
    page.get_by_role("button", name=name).first.click()
    expect(page.locator("#toast")).to_contain_text("did not answer")
    said = Message.objects.count()
    page.get_by_role("button", name=name).first.click()
    expect(page.locator("#toast")).not_to_contain_text("did not answer")
    assert (left.count(), Message.objects.count()) == (1, said)


def test_resume_posts_its_message_once_in_each_room(board, site, claude, codex):
    claude.join(), codex.join()
    other = site.agent("other", "alpha").join()
    pausing.pause(None)
    page = board()
    page.get_by_label("Message on resuming").fill("use main")
    page.keyboard.press("Enter")
    expect(page.locator(".paused")).to_have_count(0)
    assert Message.objects.filter(text="use main").count() == Room.objects.count() == 2
    assert [agent.read().texts for agent in (claude, codex, other)] == [["use main"]] * 3


def test_a_paused_agent_is_shown_as_paused_and_its_claim_does_not_count_down(board, claude):
    claude.claim("a.py"), claude.hook("UserPromptSubmit", prompt="go on")
    page = board("/rooms/ember/")
    expect(page.locator(".presence")).to_have_text("busy")
    pausing.pause(Room.objects.get())
    expect(page.locator(".presence")).to_have_text("paused")
    expect(page.locator("#claims")).to_contain_text("claude · kept while paused")
    page.get_by_role("link", name="Work list").click()
    expect(page.locator("#work-list .presence")).to_have_text("paused")


def test_free_is_recorded_as_the_humans_doing(board, claude):
    claude.claim("a.py")
    page = board("/rooms/ember/")
    page.get_by_label("Free a.py").click()
    expect(page.locator(".event.release p")).to_have_text("The human freed claude's claim on a.py")
