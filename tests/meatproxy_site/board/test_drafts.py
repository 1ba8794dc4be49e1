"""The message box: whom a draft is for, that it is posted once, and what becomes of it."""

import re

import pytest
from playwright.sync_api import expect

from rooms.home import limits
from rooms.mail import messages
from rooms.members import directory
from rooms.models import Delivery, Message, Room
from tests.support.board.browser import live, lose_next_answer, say, serious_violations, texts, visit


def box(page):
    return page.get_by_label("Message", exact=True)


def chosen(page, label):
    return page.get_by_label(label, exact=True).locator("option:checked")


def test_a_draft_for_an_agent_that_has_left_keeps_its_address_over_a_reload(board, claude, codex):
    claude.join(), codex.join()
    page = board("/rooms/ember/")
    page.get_by_label("Recipient").select_option("codex")
    box(page).fill("for codex alone")
    codex.end()
    expect(chosen(page, "Recipient")).to_have_text("codex (left)")
    page.reload()
    expect(chosen(live(page), "Recipient")).to_have_text("codex (left)")
    expect(page.locator("#compose-note")).to_contain_text("codex has left")
    assert serious_violations(page) == []
    box(page).press("Enter")
    expect(page.locator(".message.human")).to_contain_text("→ codex")
    assert claude.read().texts == []


def test_a_draft_follows_an_agent_that_is_renamed(board, claude, codex):
    claude.join(), codex.join()
    page = board("/rooms/ember/")
    page.get_by_label("Recipient").select_option("codex")
    box(page).fill("for you")
    codex.call("rename", name="builder")
    expect(chosen(page, "Recipient")).to_have_text("builder")
    page.reload()
    box(page).press("Enter")
    expect(page.locator(".message.human")).to_contain_text("→ builder")


def test_a_draft_for_an_archived_room_keeps_its_address_over_a_reload(board, site):
    alpha, beta = site.agent("one", "alpha").join(), site.agent("two", "beta").join()
    page = board()
    page.get_by_label("Room", exact=True).select_option("beta")
    page.get_by_label("Recipient").select_option("two")
    box(page).fill("for beta")
    directory.archive(Room.objects.get(label="beta"))
    expect(chosen(page, "Room")).to_have_text("#beta (archived)")
    page.reload()
    expect(live(page).locator("#compose-note")).to_have_text("#beta is archived. Sending brings it back.")
    box(page).press("Enter")
    expect(page.locator(".message.human")).to_contain_text("→ two")
    expect(page.locator("#compose-note")).to_be_empty()
    assert (alpha.read().texts, beta.read().texts) == ([], ["for beta"])


def test_a_draft_that_is_moved_to_a_room_without_its_recipient_asks_for_one(board, site):
    site.agent("one", "alpha").join(), site.agent("two", "beta").join()
    page = board()
    page.get_by_label("Recipient").select_option("one")
    box(page).fill("private")
    page.get_by_label("Room", exact=True).select_option("beta")
    page.reload()
    box(live(page)).press("Enter")
    expect(page.locator("#compose-note")).to_have_text("Choose a recipient for this message.")
    expect(page.get_by_label("Recipient")).to_be_focused()
    page.get_by_label("Recipient").select_option("two")
    box(page).press("Enter")
    expect(page.locator(".message.human .recipient")).to_have_text(["→ two"])


@pytest.mark.parametrize("reloads", [False, True])
def test_a_message_whose_answer_was_lost_is_posted_once(board, claude, reloads):
    claude.join()
    page = board("/rooms/ember/")
    lose_next_answer(page)
    box(page).fill("yes"), box(page).press("Enter")
    expect(page.locator("#compose-error")).to_contain_text("may not have arrived")
    if reloads:
        page.reload()
    box(page).press("Enter")
    expect(page.locator("#toast")).to_contain_text("posted already")
    assert claude.read().texts == ["yes"]
    say(page, "yes")
    assert claude.read().texts == ["yes"], "the same words, written again, are another message"


def test_a_draft_that_is_changed_after_a_lost_answer_is_not_taken_for_the_first(board, claude):
    claude.join()
    page = board("/rooms/ember/")
    lose_next_answer(page)
    box(page).fill("ship it"), box(page).press("Enter")
    expect(page.locator("#compose-error")).not_to_be_empty()
    page.keyboard.type(" tomorrow\n")
    expect(texts(page)).to_have_text(["ship it", "ship it tomorrow"])


def test_two_tabs_share_one_draft(board, claude, codex):
    claude.join(), codex.join()
    first = board("/rooms/ember/")
    second = visit(first.context.new_page(), first.url)
    first.get_by_label("Recipient").select_option("codex")
    box(first).fill("once")
    expect(box(second)).to_have_value("once")
    expect(chosen(second, "Recipient")).to_have_text("codex")
    lose_next_answer(first)
    box(first).press("Enter")
    expect(first.locator("#compose-error")).not_to_be_empty()
    box(second).press("Enter")
    expect(box(first)).to_have_value("")
    expect(first.locator("#compose-error")).to_be_empty()
    assert codex.read().texts == ["once"]


def test_a_message_to_everyone_reaches_the_long_idle_and_shows_each_state(board, site, claude, codex):
    codex.join()
    site.advance(minutes=31)
    claude.join()
    page = board("/rooms/ember/")
    say(page, "stop, all of you")
    claude.read()
    receipt = page.locator(".receipt")
    expect(receipt.locator("summary")).to_have_text("1 queued, 1 submitted")
    receipt.locator("summary").click()
    assert receipt.locator("li").all_inner_texts() == ["claude: submitted", "codex: queued"]
    assert Delivery.objects.get(agent__name="codex").wakes
    assert codex.read().texts == ["stop, all of you"]
    expect(receipt.locator("li").last).to_have_text("codex: submitted")
    expect(receipt.locator("li").last).to_be_visible()


def test_the_delivery_states_open_under_the_pointer(board, site):
    for number in range(8):
        site.agent(f"agent-{number}").join()
    for number in range(30):
        site.say_as_human("ember", f"message {number}")
    page = board("/rooms/ember/")
    summary = page.locator(".receipt summary").nth(-10)
    top = summary.bounding_box()["y"]
    summary.click()
    expect(page.locator("#latest")).to_be_visible()
    assert summary.bounding_box()["y"] == top


def test_keep_going_wakes_nobody_who_had_fallen_silent(site, claude, codex):
    codex.join()
    site.advance(minutes=31)
    claude.join()
    messages.keep_going("sam", Room.objects.get())
    assert dict(Delivery.objects.values_list("agent__name", "wakes")) == {"claude": True, "codex": False}


def test_the_sender_hears_who_was_left_out(board, site, claude, codex):
    claude.join(), codex.join()
    full = Room.objects.get().agents.get(name="codex")
    backlog = Message.objects.bulk_create(Message(room=full.room, text="old") for _ in range(limits.INBOX))
    Delivery.objects.bulk_create(Delivery(message=message, agent=full) for message in backlog)
    page = board("/rooms/ember/")
    say(page, "hello")
    expect(page.locator("#toast")).to_have_text("Posted, but left out with a full inbox: codex.")


@pytest.mark.parametrize("path", ["/rooms/ember/?q=nothing", "/rooms/ember/?agent=codex", "/?agent=codex"])
def test_a_message_and_its_warning_show_although_a_filter_was_on(board, site, codex, path):
    site.configure(max_turns=0)
    for number in range(40):
        codex.send(f"unread {number}")
    codex.end()
    page = board(path)
    box(page).fill("anyone?"), box(page).press("Enter")
    expect(page.locator(".message.human")).to_be_in_viewport()
    expect(page.locator("#toast")).to_have_text("Posted, but no agent is active in ember just now.")
    expect(box(page)).to_be_focused()


def test_a_filter_stays_on_for_a_message_that_it_shows(board, codex):
    codex.join()
    page = board("/rooms/ember/?agent=codex")
    page.get_by_label("Recipient").select_option("codex")
    say(page, "for you")
    expect(texts(page)).to_have_text(["for you"])
    assert page.url.endswith("?agent=codex")


def test_a_name_that_cannot_be_posted_under_stops_no_answer(board, claude):
    claude.call("session_ask", text="Merge?", options=["Yes", "No"])
    page = board("/rooms/ember/")
    page.get_by_label("Your name").fill("Sam (lead)")
    visit(page, "/needs-you/").get_by_role("button", name="Yes").click()
    expect(page.locator(".need")).to_have_count(0)
    assert "Sam lead (human) -> claude" in claude.read()


@pytest.mark.parametrize(
    ("lost", "advice"),
    [("meatproxy_", "You are signed out. Reload"), ("meatproxy_csrf", "Reload it: what you typed is kept")],
)
def test_posting_with_an_expired_sign_in_says_what_to_do_and_keeps_the_draft(board, site, claude, lost, advice):
    claude.join()
    page = board("/rooms/ember/")
    page.context.clear_cookies(name=re.compile(lost))
    box(page).fill("still mine"), box(page).press("Enter")
    expect(page.locator("#compose-error")).to_contain_text(advice)
    page.goto(site.sign_in_link())
    box(visit(page, "/rooms/ember/")).press("Enter")
    expect(texts(page)).to_have_text(["still mine"])


@pytest.mark.parametrize(("lost", "heading"), [("meatproxy_", "You are signed out"), ("meatproxy_csrf", "out of date")])
def test_a_plain_form_with_an_expired_sign_in_says_what_to_do(board, site, claude, lost, heading):
    claude.join()
    page = board()
    page.goto(f"{site.url}/admin/rooms/room/")
    page.context.clear_cookies(name=re.compile(lost))
    page.locator("[name=_selected_action]").check()
    page.locator("select[name=action]").select_option("archive")
    page.locator("button[name=index]").click()
    expect(page.locator("h1")).to_contain_text(heading)
    assert serious_violations(page) == []
    assert Room.objects.get().archived_at is None
