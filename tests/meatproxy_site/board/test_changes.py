"""The Changes page, in a real browser."""

import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from tests.support.board.browser import PHONE, WIDE, live, lose_next_answer, serious_violations
from tests.support.cast import http
from tests.support.changes import commit, worker, write
from tests.support.servers import git

CODE = "def total(items):\n    return sum(items)\n"


@pytest.fixture
def ada(site, ember):
    chat, tree = worker(site, ember, "ada")
    chat.tree = tree
    return chat


@pytest.fixture
def view(board):
    def opener(of="ada", **options):
        page = board(f"/changes/?room=ember&of={of}", **options)
        expect(page.locator("#diff-summary, #diff h3").first).to_be_visible()
        return page

    return opener


def section(page, path):
    return page.locator(f'.diff-file[data-path="{path}"]')


def comment(page, path, line, text):
    section(page, path).get_by_role("button", name=f"Comment on {line}", exact=True).click()
    page.keyboard.type(text)


def submit_a_task(claude, ada, files, **reviewer):
    claude.call("task_add", title="Add the total", to="ada")
    ada.call("task_update", task="T1", action="take")
    commit(ada.tree, files)
    ada.call("task_update", task="T1", action="submit", **reviewer)
    ada.read()


def test_it_is_reached_from_the_agent_and_follows_the_work(board, ada):
    page = board("/rooms/ember/")
    page.get_by_role("link", name="Changes of ada").click()
    expect(page.locator("#diff")).to_contain_text("No changes")

    commit(ada.tree, {"src/a.py": CODE})
    write(ada.tree, {"notes.md": "one\n", "logo.png": b"\0"})
    expect(page.locator("#diff-summary")).to_contain_text("3 files +3 \N{MINUS SIGN}1")
    expect(section(page, "src/a.py").locator(".k")).to_have_text(["def", "return"])
    expect(section(page, "logo.png")).to_contain_text("Not shown: binary.")

    section(page, "notes.md").locator("summary").click()
    write(ada.tree, {"src/a.py": CODE.replace("sum", "max")})
    expect(section(page, "src/a.py")).to_contain_text("max(items)")
    expect(section(page, "notes.md")).not_to_have_attribute("open", "")

    shutil.rmtree(ada.tree)
    expect(page.locator("#diff")).to_contain_text(f"The checkout {ada.tree} is gone.")


def test_the_list_counts_each_agent_and_task(board, claude, ada):
    submit_a_task(claude, ada, {"src/a.py": CODE})
    page = board("/changes/")

    expect(page.locator(".changes-entry .changes-counts")).to_contain_text(["1 file +2", "no changes", "1 file +2"])
    assert serious_violations(page) == []
    page.get_by_role("link", name="Add the total").click()
    expect(section(page, "src/a.py")).to_contain_text("def total")


def test_comments_arrive_as_one_message_with_file_and_line_and_only_once(view, ada):
    write(ada.tree, {"src/a.py": CODE, "b.txt": "x\n"})
    page = view()
    comment(page, "src/a.py", "added line 2", "What if it is empty?")
    comment(page, "src/a.py", "removed line 1", "Keep this.")
    comment(page, "b.txt", "added line 1", "")
    page.get_by_label("Note").fill("DONE is too early.")
    expect(page.locator("#review-count")).to_have_text("2 comments")

    lose_next_answer(page)
    page.get_by_role("button", name="Send to ada").click()
    expect(page.locator("#toast")).to_contain_text("did not answer")
    page.get_by_role("button", name="Send to ada").click()

    expect(page.locator(".comment")).to_have_count(0)
    mail = ada.read()
    assert mail.texts == ["Comments on your changes:"]
    assert (
        "DONE is too early. src/a.py:1 (a removed line) > old Keep this. "
        "src/a.py:2 > return sum(items) What if it is empty?"
    ) in " ".join(mail.split())


def test_a_draft_stays_with_its_line_through_new_work_and_a_reload(view, ada):
    write(ada.tree, {"src/a.py": CODE})
    page = view()
    comment(page, "src/a.py", "added line 2", "Half a")

    write(ada.tree, {"src/a.py": f"import os\n\n{CODE}", "a.txt": "first\n"})
    expect(page.locator('[data-line="4"] + .comment')).to_contain_text("Draft on line 4")
    page.keyboard.type(" thought")
    page.reload()
    expect(live(page).locator('[data-line="4"] + .comment textarea')).to_have_value("Half a thought")

    write(ada.tree, {"src/a.py": "rewritten\n"})
    expect(section(page, "src/a.py").get_by_text("line has changed")).to_be_visible()
    write(ada.tree, {"src/a.py": "old\n"})
    expect(page.locator("#strays textarea")).to_have_value("Half a thought")
    page.get_by_role("button", name="Send to ada").click()
    expect(page.locator("#toast")).to_have_text("Sent to ada.")
    assert "src/a.py:4 (since changed)" in ada.read()


def test_a_task_is_returned_with_a_comment_then_accepted_and_merged_by_hand(board, ember, claude, ada):
    submit_a_task(claude, ada, {"src/a.py": CODE}, to="human")
    page = board("/needs-you/")
    page.get_by_role("link", name="Review the changes").click()
    page.get_by_role("button", name="Return").click()
    expect(page.locator("#toast")).to_contain_text("Say what has to change")

    comment(page, "src/a.py", "added line 2", "Handle None.")
    page.get_by_role("button", name="Return").click()
    expect(page.get_by_role("button", name="Accept")).to_have_count(0)
    assert all(part in ada.read(after=0) for part in ("Returned T1", "src/a.py:2", "Handle None."))

    commit(ada.tree, {"src/a.py": CODE.replace("(items)\n", "(items or [])\n")})
    ada.call("task_update", task="T1", action="submit")
    expect(section(page, "src/a.py")).to_contain_text("or [])")
    page.get_by_role("button", name="Accept").click()
    expect(page.locator("#merge-command")).to_have_text(f"git -C {ember} merge ada")
    expect(page.locator("#merge-command")).to_be_in_viewport()
    assert (ember / "src/a.py").read_text() == "old\n"

    subprocess.run(page.locator("#merge-command").text_content(), shell=True, check=True, capture_output=True)
    expect(page.locator("#merging")).to_contain_text("It is all in main")


def test_an_accepted_task_leaves_out_what_its_owner_does_next(view, ember, claude, ada):
    for setting in (("user.name", "Test"), ("user.email", "test@example.invalid")):
        git(ember, "config", *setting)
    claude.call("task_add", title="Add the total", to="ada")
    ada.call("task_update", task="T1", action="take")
    write(ada.tree, {"src/a.py": CODE, "[id] é.py": CODE})
    git(ada.tree, "mv", "README.md", "README.txt")
    ada.call("task_update", task="T1", action="submit")
    claude.call("task_update", task="T1", action="accept")
    write(ada.tree, {"next.py": "half done\n", "src/b.py": "half done\n"})

    page = view("T1")

    expect(page.locator("#diff-summary")).to_contain_text("3 files")
    expect(page.locator("#merging")).to_contain_text("changed since it was submitted: next.py")
    subprocess.run(page.locator("#merge-command").text_content(), shell=True, check=True, capture_output=True)
    assert {file.name for file in ember.iterdir()} == {".git", "README.txt", "[id] é.py", "src"}
    assert [(ember / "src" / name).read_text() for name in ("a.py", "b.py")] == [CODE, "old\n"]
    expect(page.locator("#merging")).to_contain_text("It is all in main")


def test_a_conflict_between_two_workers_is_shown_until_it_is_gone(site, view, ember, ada):
    _, bob = worker(site, ember, "bob")
    commit(ada.tree, {"src/a.py": "ada\n", "src/b.py": "same\n"})
    write(bob, {"src/a.py": "bob\n", "src/b.py": "same\n"})
    page = view()

    expect(page.locator("#merging")).to_have_text("Would conflict with bob in src/a.py")
    git(bob, "restore", ".")
    expect(page.locator("#merging")).to_have_text("")


def test_contents_and_names_stay_text(view, ada):
    markup = '<img src=x onerror=alert(1)></code></div><div hx-get="/x" hx-trigger="load">{{ 7|add:7 }}'
    write(
        ada.tree,
        {"a.html": f"{markup}\n", "b.txt": "safe\u202eevil\x1b[2J\n", '"><img src=x>.py': "x\n", "c\nd": "y\n"},
    )
    page = view()

    expect(page.locator(".diff-row code")).to_have_text(["x", markup, r"safe\u202eevil\x1b[2J"])
    expect(page.locator(".diff-file").last).to_contain_text(r"c\nd")
    assert page.locator("#changes img, #changes [hx-get]").count() == 0
    page.get_by_role("button", name="Comment on added line 1").first.click()
    expect(page.locator(".diff-row + .comment")).to_be_visible()


def test_the_lines_of_a_long_list_are_fetched_as_they_are_reached(view, ada):
    write(ada.tree, {f"many/{number:03}.py": f"value = {number}\n" * 10 for number in range(200)})
    page = view()
    expect(section(page, "many/000.py")).to_contain_text("value = 0")
    assert section(page, "many/199.py").locator(".diff-row").count() == 0

    page.get_by_role("link", name="199.py").click()
    expect(section(page, "many/199.py").get_by_text("value = 199").first).to_be_in_viewport()


def test_the_first_lines_come_with_the_list(view, ada):
    write(ada.tree, {"src/a.py": CODE})
    page = view()

    expect(page.locator(".diff-row")).to_have_count(3)
    assert not page.evaluate("performance.getEntriesByType('resource').some(({ name }) => name.includes('/lines'))")


def test_a_comment_can_be_written_without_a_mouse(view, ada):
    write(ada.tree, {"src/a.py": CODE})
    page = view()
    expect(page.locator(".diff-row")).to_have_count(3)

    section(page, "src/a.py").locator("summary").focus()
    for key in ("Tab", "ArrowDown", "Enter", "Escape", "ArrowDown", "Enter", "a"):
        page.keyboard.press(key)

    expect(page.locator(".comment")).to_have_count(1)
    expect(page.get_by_label("Your comment on line 2 of src/a.py")).to_have_value("a")


@pytest.mark.parametrize(("viewport", "theme"), [(WIDE, "light"), (PHONE, "dark")])
def test_it_fits_and_axe_finds_nothing(site, view, ember, claude, ada, viewport, theme):
    commit(worker(site, ember, "bob")[1], {"src/a.py": "bob\n"})
    long = f'# Why.\nname = "{"x" * 300}" + str(12)\n'
    submit_a_task(claude, ada, {"src/a.py": CODE + long, "README.md": "olds\n", f"{'deep/' * 20}file.bin": b"\0"})
    page = view("T1", viewport=viewport, color_scheme=theme)
    comment(page, "src/a.py", "added line 1", "Why?")
    expect(page.locator(".merging.conflict")).to_be_visible()

    assert serious_violations(page) == []
    assert page.locator("#live-page").evaluate("page => page.scrollWidth <= page.clientWidth")
    expect(page.get_by_role("button", name="Accept")).to_be_in_viewport(ratio=1)


def test_only_the_signed_in_person_reads_or_reviews(site, ada):
    write(ada.tree, {"src/a.py": "PRIVATE\n"})

    for part in ("", "files", "lines", "counts", "merging"):
        answer = http.get(f"{site.url}/changes/{part}?room=ember&of=ada", headers=site.headers)
        assert answer.status_code in (401, 403)
    form = {"room": "ember", "of": "ada", "note": "Go on"}
    assert http.post(f"{site.url}/do/changes/review", data=form, headers=site.headers).status_code == 403
