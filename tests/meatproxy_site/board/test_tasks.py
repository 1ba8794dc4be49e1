"""The Tasks view, in a real browser."""

import json

import pytest
from playwright.sync_api import expect

from rooms import clock
from rooms.models import Room, Task
from rooms.transcripts import compaction
from tests.support.board.browser import PHONE, WIDE, live, lose_next_answer, serious_violations, visit
from tests.support.changes import commit
from tests.support.servers import git
from tests.support.tasks import Member, as_human, claimed, listed, standing

ROOM, T1 = "/tasks/?room=ember", "/tasks/?room=ember&task=T1"


@pytest.fixture
def lead(site, ember):
    return Member(site, "claude", "lead", ember, ember).join()


@pytest.fixture
def ann(site, ember):
    git(ember, "worktree", "add", "-q", "-b", "limiter", tree := ember.with_name("ann"))
    member = Member(site, "codex", "ann", tree, tree).join()
    member.tree = tree
    return member


@pytest.fixture
def bob(site, ember):
    return Member(site, "claude", "bob", ember, ember).join()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def group(page, name):
    return page.locator(f"#group-{name} .task-row")


def submit_to_the_human(lead, ann):
    lead.add("Add the limiter", brief="A token bucket **per key**, in `src/a.py`.", to="ann", paths=["src/a.py"])
    ann.do("take")
    commit(ann.tree, {"src/a.py": "BURST = 20\n"})
    ann.do("submit", to="human", note="All 12 tests pass")


def test_the_view_follows_the_work_and_says_what_is_stuck(board, site, lead, ann, bob):
    site.configure(max_turns=2)
    page = board(ROOM)
    expect(page.get_by_text("No tasks yet")).to_be_visible()
    lead.add("Limiter", to="ann"), lead.add("Docs", to="bob"), lead.add("Load test", after=["T1"])
    expect(group(page, "waiting").locator(".task-why")).to_have_text(
        ["For ann to take", "For bob to take", "Waits for T1"]
    )

    ann.do("take"), bob.do("take", "T2"), bob.prompt("go on"), bob.try_command("pytest")
    expect(group(page, "working").last).to_contain_text("Running Bash for")
    bob.hook("StopFailure", error="rate_limit", last_assistant_message="You've hit your limit")
    expect(group(page, "stuck")).to_contain_text(["bob has hit its usage limit"])
    ann.send("one", task="T1"), ann.send("two", task="T1")
    group(page, "yours").filter(has_text="Turn cap reached (2/2)").click()
    expect(live(page).locator("#task-messages .prose")).to_have_text(["one", "two"])
    press(page, "Keep going")
    expect(page.locator("#task-state")).not_to_contain_text("Turn cap")

    ann.do("submit"), lead.do("accept"), bob.end()
    for path in ("/", "/rooms/ember/"):
        expect(visit(page, path).locator("#tasks")).to_contain_text("1 of 3 done")
        expect(page.locator("#tasks")).to_contain_text("Stuck 1")
    page.locator(".task-progress").click()
    expect(group(page, "stuck")).to_contain_text(["Its owner has left"])
    expect(group(page, "waiting")).to_contain_text(["Not assigned"])


def test_an_owner_that_asks_or_falls_silent_holds_its_task_up(board, site, lead, ann, bob):
    ann.do("take", lead.add()), bob.do("take", lead.add())
    ann.call("session_ask", text="By key?")
    site.advance(minutes=45)
    page = board(ROOM)
    expect(group(page, "yours")).to_contain_text(["ann has a question for you"])
    expect(group(page, "stuck")).to_contain_text(["bob has been silent for 45m"])


def test_the_human_adds_assigns_and_cancels(board, site, lead, ann, bob):
    page = board(ROOM)
    page.get_by_text("New task").click()
    page.get_by_label("Title").fill("Add the limiter")
    page.get_by_label("Brief").fill("Five a second.\nBy key.")
    page.get_by_label("Owner").select_option("ann")
    page.get_by_label("Paths to claim").fill("src/a.py\n port:8000 ")
    page.get_by_label("After").fill("T9")
    lead.add("Earlier")
    expect(group(page, "waiting")).to_have_count(1)
    press(page, "Add task")
    expect(page.locator("#toast")).to_contain_text("there is no T9")
    page.get_by_label("After").fill("")
    lose_next_answer(page)
    press(page, "Add task")
    expect(page.locator("#toast")).to_contain_text("did not answer")
    press(page, "Add task")
    expect(page.locator("#toast")).to_have_text("You have just added that, as T2.")
    expect(visit(page, ROOM).get_by_label("Brief")).to_have_value("")
    assert "Five a second." in ann.read()
    ann.do("take", "T2")
    assert claimed(site) == {"a.py": "ann", "port:8000": "ann"}

    group(page, "working").click()
    live(page).get_by_label("Note", exact=True).fill("Mind the old API")
    press(page, "Add note")
    expect(page.locator("#task-history .prose")).to_have_text(["Mind the old API"])
    page.get_by_text("Assign", exact=True).click()
    press(page, "bob")
    expect(page.locator("#task-state")).to_have_text("For bob to take")
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Cancel task")
    expect(page.locator("#task-state")).to_contain_text("Cancelled")
    expect(page.locator(".task-actions")).to_have_count(0)
    assert (standing(site, "T2"), len(listed(site))) == (("cancelled", "bob"), 2)


def test_a_review_is_returned_from_its_card_and_accepted_on_its_page(board, site, lead, ann):
    submit_to_the_human(lead, ann)
    page = board("/rooms/ember/")
    expect(page.locator(".need")).to_contain_text("ann: All 12 tests pass")
    page.get_by_label("What has to change in T1").fill("Bursts of 30")
    press(page, "Return")
    expect(page.locator(".need", has_text="T1")).to_have_count(0)
    assert "Bursts of 30" in ann.read()

    ann.do("submit", to="human")
    page.get_by_role("link", name="Review the changes").click()
    page.get_by_role("link", name="Brief and notes").click()
    expect(live(page).locator("#task-brief strong")).to_have_text("per key")
    expect(page.locator("#task-changes")).to_contain_text("+1")
    press(page, "Accept")
    expect(page.locator("#merge-command")).to_contain_text("limiter")
    assert standing(site) == ("done", "ann")


@pytest.mark.parametrize("path", [T1, "/needs-you/", "/changes/?room=ember&of=T1"])
def test_a_page_that_is_behind_cannot_accept_a_later_submission(board, site, lead, ann, path):
    submit_to_the_human(lead, ann)
    page = board()
    page.route_web_socket("**/live/**", lambda socket: None)
    page.goto(site.url + path)
    as_human(site, "return", note="Again"), ann.do("submit", to="human")
    press(page, "Accept")
    expect(page.locator("#toast")).to_contain_text("out of date. T1 is now in review: ann submitted it to the human.")
    assert standing(site) == ("review", "ann")


def test_a_note_outlives_updates_and_the_task(board, lead, ann):
    ann.do("take", lead.add())
    page = board(T1)
    page.get_by_label("Note", exact=True).fill("Half a thought")
    ann.do("submit")
    expect(page.locator("#task-state")).to_have_text("With lead for review")
    lead.do("accept")
    expect(page.locator(".kept")).to_contain_text("T1 is now done: lead accepted it.")
    expect(page.get_by_label("Note", exact=True)).to_have_value("Half a thought")


def test_a_search_finds_tasks_by_their_briefs_and_notes(board, lead):
    lead.add("<b>Café</b> limiter", brief="Token bucket"), lead.add("Docs")
    lead.do("note", note="Redis is out")
    page = board("/rooms/ember/?q=CAFE+buck+redis")
    expect(page.locator("#tasks-found b")).to_have_text(["<b>Café</b> limiter"])
    expect(visit(page, "/?q=t2").locator("#tasks-found b")).to_have_text(["Docs"])
    expect(visit(page, "/?q=ucket").locator("#tasks-found")).to_have_count(0)
    assert "Task T2 (open): Docs" in lead.call("history", query="docs")


def test_tasks_are_exported_and_the_finished_ones_compacted(board, site, lead, ann):
    for task in (lead.add("Limiter", brief="By key"), lead.add("Docs")):
        ann.finish(task), lead.do("accept", task, note="Good\n## T9: forged")
    lead.add("Load test", after=["T2"])
    page = board()
    markdown = page.request.get(f"{site.url}/rooms/ember/export.md").text()
    assert "## T1: Limiter\n\ndone · owner ann · lead lead · branch limiter\n\n> By key\n" in markdown
    assert "\n## T9" not in markdown
    lines = page.request.get(f"{site.url}/rooms/ember/export.jsonl").text().splitlines()
    first, *others = [line for line in map(json.loads, lines) if line["kind"] == "task"]
    assert [event["action"] for event in first["task"]["events"]] == ["add", "take", "submit", "accept"]
    assert len(others) == 2

    outcome = compaction.compact(clock.now(), None)
    assert [line for line in map(json.loads, outcome.file.read_text().splitlines()) if "task" in line] == [first]
    assert (outcome.tasks, list(listed(site)), lead.add()) == (1, ["T2", "T3"], "T4")


def test_finished_tasks_come_a_page_at_a_time(board, lead):
    room = Room.objects.get()
    done = (Task(room=room, number=n, title="Old", status="done", finished_at=clock.now()) for n in range(1, 10_001))
    Task.objects.bulk_create(done)
    Room.objects.update(last_task=10_000)
    lead.add()
    page = board(ROOM)
    expect(page.locator("#tasks-summary")).to_have_text("Over 200 done, 1 to go")
    expect(page.locator(".task-row")).to_have_count(6)
    page.get_by_role("link", name="Older tasks").click()
    expect(page.locator(".task-id")).to_have_text([f"T{n}" for n in range(9_995, 9_945, -1)])
    for query, why in (("&task=T0", "no T0"), ("&before=x", "not a task's id"), ("-gone", "ember-gone")):
        expect(visit(page, ROOM + query).locator(".empty")).to_contain_text(why)


@pytest.mark.parametrize("size", [WIDE, PHONE], ids=["wide", "phone"])
def test_each_page_fits_and_is_accessible_in_both_themes(board, lead, ann, bob, size):
    submit_to_the_human(lead, ann)
    ann.send("Should a refused request cost a token?", task="T1")
    bob.finish(lead.add("Measure the traffic")), lead.do("accept", "T2")
    ann.do("take", lead.add("Return Retry-After")), bob.do("take", lead.add("Document the limits"))
    bob.hook("StopFailure", error="rate_limit", last_assistant_message="You've hit your limit")
    lead.add("<script>alert(1)</script>" + "long" * 20, after=["T1"])
    page = board(viewport=size)
    for path in (ROOM, T1, "/tasks/", "/rooms/ember/?q=limit"):
        visit(page, path)
        if path == ROOM:
            page.get_by_text("New task").click()
        assert page.evaluate("[...document.querySelectorAll('html, .page')].every(e => e.scrollWidth <= e.clientWidth)")
        for scheme in ("dark", "light"):
            page.emulate_media(color_scheme=scheme)
            assert serious_violations(page) == [], (path, scheme)
