"""A task's way from being added to being accepted."""

import pytest

from rooms.models.tasks import MOST_RETURNS
from rooms.work.tasks.leading import FREE_REPEATS
from tests.support.cast import in_background
from tests.support.servers import git
from tests.support.tasks import Member, as_human, claimed, listed, needs, standing


def test_a_task_is_assigned_taken_returned_and_accepted_without_a_turn(site, lead, ann):
    assert lead.add("Add the limiter", brief="Five a second.\nBy key.", to="ann", paths=["src/a.py"]) == "T1"
    assert standing(site) == ("open", "ann")
    assert "lead -> ann [handoff]: T1 is yours: Add the limiter\n  Five a second.\n  By key." in ann.read()

    assert "Claimed: src/a.py" in ann.do("take", 1)
    assert standing(site) == ("taken", "ann")
    assert lead.try_edit("src/a.py").refused
    ann.do("note", "t1", note="Half done")
    assert not lead.read().texts
    ann.do("submit", note="pytest passes")
    assert standing(site) == ("review", "ann")
    assert "T1 is ready for review: Add the limiter\n  pytest passes" in lead.read()

    assert "empty" in lead.cannot("return")
    lead.do("return", note="a.py:3 is off by one")
    assert standing(site) == ("taken", "ann")
    assert "a.py:3 is off by one" in ann.read()
    ann.do("submit")
    lead.do("accept")

    assert standing(site) == ("done", "ann")
    assert "Accepted T1" in ann.read()
    assert claimed(site) == {}
    assert "Turns: 0/12" in lead.call("history")
    assert lead.tasks() == "No unfinished tasks."
    assert "T1 done by ann" in lead.tasks(all=True)
    assert "is done" in ann.cannot("take")


def test_taking_claims_all_of_the_paths_or_none(site, lead, ann, bob):
    lead.add(paths=["src/a.py", "src/b.py", "port:8000"])
    bob.claim("src/b.py")

    refusal = ann.cannot("take")
    assert "src/b.py is claimed by bob" in refusal
    assert (standing(site), claimed(site)) == (("open", None), {"b.py": "bob"})

    bob.call("release")
    assert "Free now" in ann.call("wait", timeout=30)
    ann.do("take")
    assert claimed(site) == {"a.py": "ann", "b.py": "ann", "port:8000": "ann"}


@pytest.mark.parametrize("paths", [[], ["src/a.py"]])
def test_a_race_to_take_has_one_winner(site, lead, ember, paths):
    lead.add(paths=paths)
    racers = [site.agent(f"worker {number}", ember).join() for number in range(6)]

    runs = [
        in_background(each.attempt, "task_update", me=each.name, room="ember", task=1, action="take") for each in racers
    ]

    [winner] = [each.name for each, run in zip(racers, runs, strict=True) if not run.result().refused]
    assert all(f"taken by {winner}" in run.result() for run in runs)
    assert standing(site) == ("taken", winner)


def test_an_owner_in_another_worktree_claims_its_own_files(site, lead, ember):
    git(ember, "worktree", "add", "-q", tree := ember.with_name("tree"))
    ann = Member(site, "codex", "ann", tree, tree / "src").join()
    lead.add(paths=[str(ember / "src/a.py"), "README.md"], to="ann")
    (tree / "src/README.md").write_text("another\n")

    assert "Claimed: src/a.py, README.md." in ann.do("take")

    assert lead.try_edit(tree / "src/a.py").refused
    assert not lead.try_edit("src/a.py").refused


def test_accepting_frees_the_tasks_claims_and_no_others(site, lead, ann, bob):
    lead.add(paths=["src/a.py", "src/b.py"])
    lead.add(paths=["src/b.py"])
    ann.claim("README.md")
    bob.claim("notes.md")
    ann.do("take", "T2")
    ann.finish("T1")

    lead.do("accept")

    assert claimed(site) == {"b.py": "ann", "README.md": "ann", "notes.md": "bob"}


def test_a_tasks_claims_outlast_a_done_and_a_slow_review(site, lead, ann):
    lead.add(paths=["src/a.py"])
    ann.finish()
    ann.claim("src/b.py")
    ann.send("Hello")
    ann.send("DONE: that is all")
    assert claimed(site) == {"a.py": "ann"}

    site.advance(hours=2)
    assert claimed(site) == {"a.py": "ann"}


def test_an_owner_cannot_accept_its_own_work(site, lead, ann):
    lead.add()
    ann.finish()
    assert "your own work" in ann.cannot("accept")
    assert "your own work" in ann.cannot("submit", to="ann")

    lead.finish(lead.add(to="lead"))
    assert "your own work" in lead.cannot("accept", "T2")
    assert listed(site)["T2"]["reviewer"] == "human"


def test_only_submitted_work_is_accepted_and_only_by_its_owner_submitted(site, lead, ann, bob):
    lead.add()
    assert "no owner" in ann.cannot("submit")
    ann.do("take")
    assert "not in review" in lead.cannot("accept")
    for action in ("submit", "drop"):
        assert "ann's" in bob.cannot(action)
    assert "Ask its lead" in bob.cannot("assign", to="bob")
    assert "only its lead" in ann.cannot("cancel")
    assert standing(site) == ("taken", "ann")


def test_another_reviewer_can_be_named_and_the_lead_hears_the_outcome(site, lead, ann, bob):
    lead.add()
    ann.do("take")
    ann.do("submit", to="bob")
    assert bob.read().texts == ["T1 is ready for review: Fix a"]
    bob.do("accept")
    assert lead.read().texts == ["bob accepted T1."]


def test_a_task_waits_for_those_before_it_and_its_owner_is_told_once(site, lead, ann, bob):
    lead.add(), lead.add()
    lead.add(after=["T1", 2], to="bob")
    lead.add(after="T1, T2")
    assert "It waits for T1, T2" in bob.read()
    assert "waits for T1, T2" in bob.cannot("take", "T3")

    ann.finish("T1"), ann.finish("T2")
    assert lead.do("accept", "T1") == "Accepted T1."
    assert not bob.read().texts
    waiting = bob.park()
    assert "T4 is ready. It has no owner yet." in lead.do("accept", "T2")

    assert "T3 is ready: T2 is done" in waiting.result()
    bob.do("take", "T3")


def test_cancelling_stops_the_owner_and_leaves_later_tasks_to_their_lead(site, lead, ann, bob):
    lead.add(paths=["src/a.py"])
    lead.add(after=[1], to="bob")
    ann.do("take")

    bob.read()

    assert "T2 waits for T1, which is cancelled. Assign it" in lead.do("cancel", note="Not needed")

    assert (standing(site), claimed(site)) == (("cancelled", "ann"), {})
    assert "T1 is no longer yours: lead cancelled it" in ann.read()
    assert "cancelled" in lead.refused("task_add", title="Late", after=[1])
    assert not bob.read().texts
    assert "Nothing changed" in bob.do("assign", "T2", to="bob")
    assert "waits for T1 (cancelled)" in bob.cannot("take", "T2")

    lead.do("assign", "T2", to="bob")

    assert "Start with" in bob.read()
    assert "to go ahead without T1" in bob.do("take", "T2")


def test_whoever_leads_a_later_task_hears_of_the_cancelling(site, ember, lead, ann):
    lead.add(), ann.add(after=[1])
    site.cli("task", "add", "Ship it", "--after", "T1", cwd=ember).check_returncode()

    assert lead.do("cancel") == "Cancelled T1."

    assert "T2 waits for T1, which is cancelled" in ann.read()
    assert [need["text"] for need in needs(site, "task")] == ["T3 waits for T1 (cancelled): Ship it"]
    as_human(site, "assign", "T3", to="ann")
    assert not needs(site, "task")


def test_ids_are_read_as_people_and_models_write_them(site, lead):
    lead.add(), lead.add()
    for written in ("t1", " T01 ", "T 1", "#1", "task 1", "Task #1", "T-1"):
        assert lead.tasks(task=written).startswith("T1 open")
    for after in (["T1, T2"], '["T1", "T2"]', "task 1, task 2", [1, "t2", ""]):
        added = lead.add(after=after)
        assert listed(site)[added]["after"] == ["T1", "T2"]
    for wrong in ("-1", "1.5", "T1x"):
        assert "not a task's id" in lead.refused("tasks", task=wrong)
        assert "not a task's id" in lead.refused("task_add", title="Late", after=[wrong])


def test_dropping_opens_the_task_and_tells_the_lead(site, lead, ann):
    lead.add(paths=["src/a.py"])
    ann.do("take")
    ann.do("drop", note="It needs Rust")
    assert (standing(site), claimed(site)) == (("open", None), {})
    assert "Dropped T1. It is open again.\n  It needs Rust" in lead.read()


def test_returning_again_and_again_ends_at_the_human(site, lead, ann, bob):
    lead.add()
    ann.finish()
    for _ in range(MOST_RETURNS):
        lead.do("return", note="Again")
        ann.do("submit")

    assert "the human now decides" in lead.cannot("return", note="Still wrong")

    assert listed(site)["T1"]["reviewer"] == "human"
    assert "Still wrong" in lead.tasks(task=1)
    assert "waits for the human" in lead.cannot("assign", to="bob")
    assert "waits for the human" in ann.cannot("drop")
    assert "Returned T1 to ann" in as_human(site, "return", note="Use a deque")
    ann.do("submit")
    lead.do("return", note="Once more")


def test_the_hourly_limit_stops_no_hand_over_but_ends_handing_a_task_to_and_fro(site, lead, ann):
    site.configure(max_per_hour=1)
    lead.send("The hour's one message")
    lead.add()
    for _ in range(FREE_REPEATS):
        lead.do("assign", to="ann")
        ann.do("drop")
    assert "for this hour" in lead.cannot("assign", to="ann")
    assert standing(site) == ("open", None)

    lead.do("assign", lead.add(), to="ann")
    ann.finish("T2"), ann.do("submit", "T2"), lead.do("accept", "T2")


def test_a_task_that_the_human_leads_is_a_need_once_its_owner_drops_it(site, ember, ann):
    site.cli("task", "add", "Fix a", "--to", "ann", cwd=ember).check_returncode()
    ann.do("drop", note="It needs Rust")
    assert [need["text"] for need in needs(site, "task")] == ["T1 has lost its owner: Fix a"]


def test_a_misspelt_owner_is_not_told_to_leave_the_name_out(lead, ann):
    assert lead.refused("task_add", title="Fix a", to="anm").endswith("Here now: ann. Name one of them.")


def test_a_message_to_another_room_cannot_name_a_task(site, lead):
    site.agent("far", "elsewhere").join()
    assert "its own tasks" in lead.refused("send", text="See", to="far@elsewhere", task=lead.add())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"title": " "}, "title is empty"),
        ({"title": "x" * 201}, "Shorten it to 200"),
        ({"brief": "é" * 9000}, "Put the text in a file"),
        ({"after": ["T9"]}, "there is no T9"),
        ({"after": ["T2"]}, "circle"),
        ({"after": ["soon"]}, "not a task's id"),
        ({"after": [10**30]}, "not a task's id"),
        ({"to": "anne"}, "there is no anne"),
        ({"to": "*"}, "one agent"),
        ({"to": "ann@elsewhere"}, "one agent"),
        ({"to": "human"}, "owner is an agent"),
        ({"paths": ["src/*.py"]}, "is a pattern"),
    ],
)
def test_a_bad_task_is_refused_and_leaves_nothing(site, lead, ann, arguments, cause):
    lead.add()
    assert cause in lead.refused("task_add", **{"title": "Fix", **arguments})
    assert list(listed(site)) == ["T1"]


def test_each_room_counts_its_own_tasks(site, lead):
    lead.add()
    assert "Added T1" in lead.call("task_add", room="other", title="Elsewhere")
    assert "there is no T2 in ember. Unfinished: T1" in lead.cannot("take", "T2")
    assert "Use one of: take" in lead.cannot("finish")
