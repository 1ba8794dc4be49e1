"""Where a transcript opens, what counts as read, and the way back."""

import pytest
from playwright.sync_api import expect

from rooms.members import directory
from rooms.models import Message, Room
from tests.support.board.browser import PHONE, WIDE, live, say, texts, visit
from tests.support.waiting import wait_until

# Headless Chromium hides no tab, so the page is only told that it is hidden.
HIDE = """hidden => {
  Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""
ON_SCREEN = """() => [...document.querySelectorAll(".message")].filter((message) => {
  const [box, frame] = [message, transcript].map((each) => each.getBoundingClientRect());
  return box.bottom > frame.top && box.top < frame.bottom;
}).map((message) => Number(message.dataset.id))"""
MARKED = "[...CSS.highlights.get('found')].map((r) => r.startContainer.data.slice(r.startOffset, r.endOffset))"


@pytest.fixture
def talker(site):
    site.configure(max_turns=0, max_per_hour=0)
    return site.agent("talker", "ember")


def flood(talker, count=130):
    return [talker.send(f"news {number}").id for number in range(count)]


def unread():
    return set(Message.objects.filter(seen=False).values_list("pk", flat=True))


def assert_opens_at_the_first(page, sent):
    first = page.locator(".divider.new + .message .prose")
    expect(first).to_have_text("news 0")
    expect(first).to_be_in_viewport(ratio=1)
    expect(page.locator(".divider.new")).to_be_in_viewport()
    wait_until(lambda: sent[0] not in unread(), "the first to be read")
    assert set(sent) - unread() <= set(page.evaluate(ON_SCREEN))


@pytest.mark.parametrize("path", ["/rooms/ember/", "/"])
@pytest.mark.parametrize(("earlier", "size"), [(0, WIDE), (30, PHONE)], ids=["never opened", "left"])
def test_it_opens_at_the_first_unread_and_goes_on_from_there(board, site, talker, path, earlier, size):
    for number in range(earlier):
        site.say_as_human("ember", f"old {number}")
    sent = flood(talker)
    page = board(path, viewport=size)
    assert_opens_at_the_first(page, sent)
    next_one = min(unread())
    expect(visit(page, path).locator(".divider.new + .message")).to_have_id(f"m{next_one}")

    def read_on():
        page.locator("#transcript").evaluate("box => box.scrollBy(0, box.clientHeight - 60)")
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        return not unread()

    wait_until(read_on, "all to be read")
    expect(page.locator(".nav-link.room .count")).to_have_count(0)
    talker.send("live again")
    expect(texts(page).last).to_have_text("live again")


@pytest.mark.parametrize("path", ["/rooms/ember/", "/"])
def test_a_background_tab_reads_nothing_and_waits_at_the_first_unread(board, talker, path):
    talker.send("seen")
    page = board(path)
    wait_until(lambda: not unread(), "it to be read")
    page.evaluate(HIDE, True)
    sent = flood(talker)
    expect(texts(page)).to_have_count(131)
    assert unread() == set(sent)
    page.evaluate(HIDE, False)
    assert_opens_at_the_first(page, sent)


def test_jumping_or_writing_goes_to_the_end_and_leaves_the_rest_unread(board, talker):
    sent = flood(talker)
    page = board("/rooms/ember/")
    page.locator("#latest").click()
    expect(page.get_by_text("news 129")).to_be_in_viewport()
    wait_until(lambda: sent[-1] not in unread(), "the last to be read")
    assert set(sent[30:100]) <= unread()
    say(visit(page, "/rooms/ember/"), "mine")
    expect(page.locator(".message.human")).to_be_in_viewport()
    assert set(sent[50:100]) <= unread()
    live(page).get_by_label("More", exact=True).click()
    page.get_by_role("button", name="Mark room read").click()
    expect(page.locator(".nav-link.room .count")).to_have_count(0)


def test_a_reload_keeps_the_place_and_reads_nothing_on_the_way_there(board, talker):
    sent = flood(talker)
    page = board("/rooms/ember/")
    page.locator("#latest").click()
    expect(page.get_by_text("news 129")).to_be_in_viewport()
    page.locator("#transcript").evaluate("box => box.scrollTop -= 300")
    wait_until(lambda: page.evaluate("history.state?.place"), "the place to be noted")
    shown = page.evaluate(ON_SCREEN)
    page.reload()
    wait_until(lambda: page.evaluate(ON_SCREEN) == shown, "the same place")
    talker.send("one more")
    expect(page.locator("#latest")).to_have_text("1 new")
    assert set(sent[18:90]) <= unread()


def test_the_delivery_states_of_a_hit_open_among_the_results(board, site, claude, codex):
    claude.join(), codex.join()
    site.say_as_human("ember", "hello")
    page = board("/?q=hello")
    page.locator(".receipt summary").click()
    page.get_by_text("codex: queued").click()
    assert page.url.endswith("?q=hello")


@pytest.mark.parametrize("size", [WIDE, PHONE], ids=["desktop", "phone"])
def test_a_hit_opens_unfolded_and_marked_and_back_returns_to_it(board, site, size):
    site.say_as_human("ember", "A long one\n" + "filler\n" * 60 + "请修改数据库的Config文件")
    for number in range(90):
        site.say_as_human("ember", f"数据库 config {number}")
    page = board("/?q=数据库 conf", viewport=size)
    for count in (75, 91):
        page.locator("#transcript").evaluate("box => box.scrollTop = 0")
        expect(texts(page)).to_have_count(count)
    page.locator("#transcript").evaluate("box => box.scrollTop = 300")
    where, frame = texts(page).first.bounding_box(), page.locator("#transcript").bounding_box()
    page.mouse.click(where["x"] + 20, frame["y"] + 50)

    expect(page.locator(".linked")).to_contain_text("A long one")
    expect(live(page).locator(".linked .folded")).to_have_count(0)
    assert page.evaluate(MARKED) == ["数据库", "Config"]
    box, frame = page.locator(".linked").bounding_box(), page.locator("#transcript").bounding_box()
    assert frame["y"] < box["y"] + box["height"] <= frame["y"] + frame["height"]

    page.go_back()
    expect(texts(page)).to_have_count(91)
    wait_until(lambda: texts(page).first.bounding_box() == pytest.approx(where, abs=1), "the same place")


def test_a_room_stays_archived_until_someone_speaks(site, claude, codex):
    def is_archived():
        return Room.objects.get().archived_at is not None

    claude.claim("src/a.py", minutes=1), codex.join()
    directory.archive(Room.objects.get())
    site.advance(minutes=2)
    codex.claim("src/a.py")
    assert Message.objects.filter(kind="release").exists()
    assert is_archived()
    claude.call("session_update", task="Limits", status="blocked", ask={"text": "Which one?"})
    assert not is_archived()


def test_every_open_tab_follows_archiving_and_restoring(board, site):
    for room, text in (("ember", "one"), ("other", "two"), ("ember", "three")):
        site.say_as_human(room, text)
    everything, room = board(), board("/rooms/ember/")
    directory.archive(Room.objects.get(label="ember"))
    expect(texts(everything)).to_have_text(["two"])
    expect(room.locator("#archived")).to_contain_text("This room is archived")
    directory.archive(Room.objects.get(label="other"))
    for _ in ("live", "reloaded"):
        expect(everything.locator("#archived")).to_contain_text("Every room is archived")
        expect(everything.get_by_text("No messages outside the archived rooms.")).to_be_visible()
        expect(everything.get_by_text("Nothing has been said yet")).to_be_hidden()
        visit(everything, "/")
    site.say_as_human("other", "four")
    expect(texts(everything)).to_have_text(["two", "four"])
    room.get_by_role("button", name="Restore").click()
    expect(texts(everything)).to_have_text(["one", "two", "three", "four"])
    expect(everything.locator("#archived")).to_have_count(0)
