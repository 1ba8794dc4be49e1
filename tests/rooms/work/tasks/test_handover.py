"""A task goes on when its owner does not."""

import subprocess

import pytest

from tests.support.entries import asks_of
from tests.support.servers import git
from tests.support.tasks import Member, as_human, claimed, listed, needs, standing
from tests.support.waiting import wait_until


@pytest.fixture
def process():
    with subprocess.Popen(["sleep", "600"]) as running:
        yield running
        running.kill()


def kill(process):
    process.kill()
    process.wait()


def in_process(server, process, checkout):
    chat = Member(server, "claude", "cy", checkout, checkout)
    chat.environment["CLAUDE_PID"] = str(process.pid)
    return chat.join()


def worktree(ember, name):
    git(ember, "worktree", "add", "-q", "-b", name, tree := ember.with_name(name))
    return tree


def test_a_killed_workers_task_is_finished_by_another_from_one_pack(site, ember, lead, bob, process):
    cy = in_process(site, process, tree := worktree(ember, "limiter"))
    base = git(tree, "rev-parse", "HEAD")[:7]
    lead.add(brief="Five a second.", to="cy", paths=["src/a.py"])
    cy.do("take")
    (tree / "src/a.py").write_text("committed\n")
    git(tree, "commit", "-qam", "Begin")
    cy.do("submit")
    lead.do("return", note="a.py:1 needs a test")
    cy.call("session_ask", text="By user or by key?")
    site.api("asks/answer", session="cy", ask_at=asks_of(site, "cy")[0]["raised_at"], text="By key").raise_for_status()
    site.say_as_human(ember, "No new dependencies", to="cy")
    site.cli("pin", "Keep the old API", cwd=ember).check_returncode()
    (tree / "src/new.py").write_text("untracked\n")
    cy.do("note", note="The test is next")
    lead.read()
    waiting = lead.park()

    kill(process)

    [told] = waiting.result().texts
    assert told.startswith("cy has died, so T1 is open again")
    assert (standing(site), claimed(site)) == (("open", None), {})
    assert not lead.read().texts

    lead.do("assign", to="bob")
    pack = bob.do("take")
    for part in (
        "Five a second.",
        "cy noted: The test is next",
        "lead returned it: a.py:1 needs a test",
        'cy asked "By user or by key?"\n  human (human): By key',
        "For the whole room: Keep the old API",
        "sam (human) to cy: No new dependencies",
        f"Checkout: {tree}, branch limiter, base main at {base}.\n  Changed so far: src/a.py, src/new.py.",
    ):
        assert part in pack
    bob.do("submit")
    lead.do("accept")
    assert standing(site) == ("done", "bob")


def test_a_death_while_the_server_was_down_reopens_the_task_and_is_told_once(server, ember, process):
    lead, cy = Member(server, "claude", "lead", ember, ember).join(), in_process(server, process, ember)
    cy.do("take", lead.add(to="cy"))
    lead.add(to="cy")
    server.kill()
    kill(process)

    server.start()

    wait_until(lambda: standing(server) == ("open", None), "the task to open")
    assert [text[:40] for text in lead.read().texts] == ["cy has died, so T1, T2 are open again. A"]
    server.stop()
    server.start()
    assert not lead.read().texts


def test_a_dead_owner_is_not_in_the_way_of_a_take(site, ember, lead, bob, process):
    (ember / "README.md").write_text("the person's\n")
    in_process(site, process, ember).do("take", lead.add(paths=["src/a.py"]))
    (ember / "src/a.py").write_text("half\n")
    kill(process)

    assert "Changed so far: src/a.py.\n  Uncommitted from before it was taken: README.md." in bob.do("take")


def test_at_a_usage_limit_the_lead_is_told_and_decides(site, ember, lead, bob):
    cy = Member(site, "claude", "cy", ember, ember).join()
    cy.do("take", lead.add())
    waiting = lead.park()

    cy.hook("StopFailure", error="rate_limit", last_assistant_message="You've hit your limit")

    [told] = waiting.result().texts
    assert "cy has hit its usage limit" in told
    assert "It keeps T1 unless you assign" in told
    assert "taken by cy (has hit its usage limit" in lead.tasks()
    lead.do("assign", to="bob")
    assert "T1 is no longer yours" in cy.prompt("go on") + cy.try_edit("src/a.py")


@pytest.mark.parametrize("is_taken_since", [False, True])
def test_a_first_owner_that_comes_back_is_told_before_it_can_edit(site, lead, ann, bob, is_taken_since):
    ann.do("take", lead.add())
    ann.end()
    wait_until(lambda: site.advance(minutes=1) or standing(site) == ("open", None), "the chat's end to count")
    if is_taken_since:
        bob.do("take")

    denial = ann.try_edit("README.md")

    assert denial.refused
    assert "T1" in denial
    assert not ann.try_edit("README.md").refused


def test_submitted_work_stays_in_review_when_its_owner_leaves(site, ember, lead):
    cy = Member(site, "claude", "cy", ember, ember).join()
    cy.finish(lead.add()), cy.finish(lead.add())
    cy.end("prompt_input_exit")

    assert lead.do("accept", "T1") == "Accepted T1."
    assert "it is open" in lead.do("return", "T2", note="Wrong")
    assert standing(site, "T2") == ("open", None)
    assert not needs(site)


def test_when_the_lead_leaves_the_review_is_the_humans_and_another_may_stand_in(site, lead, ann, bob):
    ann.finish(lead.add())
    lead.add()
    lead.end("prompt_input_exit")

    assert [need["text"] for need in needs(site, "review")] == ["T1 waits for your review: Fix a"]
    assert as_human(site, "accept") == "Accepted T1."
    bob.do("assign", "T2", to="ann")
    assert listed(site)["T2"]["lead"] == "bob"


def test_the_reminder_after_a_compaction_names_the_task(lead, ann):
    ann.do("take", lead.add("Add the limiter"))

    assert "T1" in ann.hook("SessionStart", source="compact")
    assert "T1" in lead.hook("SessionStart", source="compact")


def test_a_long_history_loses_its_oldest_notes_and_never_the_brief(lead, ann):
    ann.do("take", lead.add(brief="The brief " * 1500))
    for number in range(6):
        ann.do("note", note=f"note {number} " + "x" * 9000)

    pack = lead.tasks(task="T1")

    assert len(pack.encode()) < 40_000
    assert all(part in pack for part in ("The brief", "note 5", "older entries"))
    assert "note 0" not in pack


def test_the_human_who_leads_is_told_that_the_owner_has_left(site, ember, bob):
    site.cli("task", "add", "Fix a", cwd=ember).check_returncode()
    cy = Member(site, "claude", "cy", ember, ember).join()
    cy.do("take")

    cy.end("prompt_input_exit")

    assert [need["text"] for need in needs(site, "task")] == ["T1 has lost its owner: Fix a"]
    bob.do("take")
    assert not needs(site, "task")


def test_an_owner_that_moved_to_a_worktree_is_followed_there(ember, lead, ann, bob):
    ann.do("take", lead.add())
    ann.cwd = str(tree := worktree(ember, "later"))
    ann.try_edit("src/a.py")
    (tree / "src/a.py").write_text("half\n")

    lead.do("assign", to="bob")

    assert f"Checkout: {tree}, branch later" in bob.do("take")
    assert "Changed so far: src/a.py" in bob.tasks(task=1)
