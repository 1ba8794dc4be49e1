"""An acceptance is of the work as it was submitted."""

import os
import shutil
import subprocess

import pytest

from tests.support.servers import git
from tests.support.tasks import Member, as_human, standing

CHANGED = "Accepted T1 as it was submitted. The work has changed since it was submitted: {}."
UNCOMMITTED = "Some files are uncommitted, and a merge would miss them."


@pytest.fixture
def tree(site, ember, lead):
    """A worktree, with a task in review that has changed one file."""
    git(ember, "worktree", "add", "-q", "-b", "work", folder := ember.with_name("tree"))
    owner = Member(site, "codex", "cy", folder, folder).join()
    owner.do("take", lead.add(paths=["src/a.py"]))
    (folder / "src/a.py").write_text("new\n")
    owner.do("submit")
    return folder


@pytest.mark.parametrize(
    ("path", "content"),
    [("src/a.py", "NEW\n"), ("src/a.py", "old\n"), ("src/a.py", None), ("src/b.py", "x"), ("é new.py", "x")],
)
def test_any_later_change_is_named(site, lead, tree, path, content):
    (tree / path).write_text(content) if content else (tree / path).unlink()

    assert f"changed since it was submitted: {path}" in lead.tasks(task=1)
    assert lead.do("accept").splitlines()[0] == CHANGED.format(path)
    assert standing(site) == ("done", "cy")
    assert f"changed since it was submitted: {path}" in lead.tasks(task=1)


def test_the_human_is_told_too_and_of_a_change_that_was_committed(site, tree):
    (tree / "src/a.py").write_text("later\n")
    git(tree, "commit", "-qam", "Later")
    assert as_human(site, "accept") == CHANGED.format("src/a.py")


def test_committing_and_merging_what_was_submitted_is_no_change(ember, lead, tree):
    git(tree, "commit", "-qam", "Work")
    git(ember, "merge", "-q", "work")
    assert lead.do("accept") == "Accepted T1."


def test_a_worktree_that_has_gone_is_not_taken_for_unchanged(lead, tree):
    shutil.rmtree(tree)
    assert "Whether it has changed since cannot be seen" in lead.do("accept")


def test_other_workers_in_the_same_checkout_do_not_count(ember, lead, ann, bob):
    ann.finish(lead.add(paths=["src/a.py"]))
    ann.finish(lead.add())
    bob.do("take", lead.add(paths=["src/b.py"]))
    (ember / "src/b.py").write_text("bob's\n")
    assert lead.do("accept", "T2") == "Accepted T2."

    (ember / "README.md").write_text("bob's\n")
    assert lead.do("accept", "T1") == "Accepted T1."


def test_submitting_again_makes_the_later_work_the_one_that_is_accepted(ember, lead, ann):
    ann.finish(lead.add())
    (ember / "src/a.py").write_text("later\n")
    ann.do("submit")

    assert len(lead.read().texts) == 1
    assert lead.do("accept") == "Accepted T1."


def test_accepting_in_a_terminal_prints_the_commands_that_commit_and_merge(site, ember, tree):
    *said, commands = site.cli("task", "accept", "T1", cwd=ember).stdout.split("\n", 2)
    assert said == ["Accepted T1.", f"{UNCOMMITTED} Nothing is merged until you run:"]
    assert (ember / "src/a.py").read_text() != "new\n"

    author = {f"GIT_{who}_{what}": "sam" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
    subprocess.run(commands, shell=True, check=True, env=os.environ | author)

    assert (ember / "src/a.py").read_text() == "new\n"


def test_the_worker_and_the_lead_are_told_what_a_merge_would_miss(site, ember, lead):
    git(ember, "worktree", "add", "-q", "-b", "work", folder := ember.with_name("tree"))
    owner = Member(site, "codex", "cy", folder, folder).join()
    owner.do("take", lead.add())
    (folder / "new.py").write_text("new\n")

    assert f"{UNCOMMITTED} To commit them: git -C {folder} add -A && " in owner.do("submit")
    assert "T1 review pending, cy's work waits for " in site.cli("tasks", cwd=ember).stdout
    assert f"Accepted T1.\n{UNCOMMITTED} To commit them: git -C {folder} " in lead.do("accept")


def test_changes_gives_the_command_that_commits_beside_a_clean_diff(site, ember, tree):
    shown = site.cli("changes", "cy", cwd=ember)
    subprocess.run(["git", "apply", "--check"], input=shown.stdout, text=True, cwd=ember, check=True)
    assert UNCOMMITTED not in shown.stdout
    assert UNCOMMITTED in site.cli("changes", "T1", "--stat", cwd=ember).stdout

    author = {f"GIT_{who}_{what}": "sam" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
    subprocess.run(shown.stderr.split("To commit them: ")[1], shell=True, check=True, env=os.environ | author)

    assert UNCOMMITTED not in site.cli("changes", "cy", cwd=ember).stderr
    git(ember, "merge", "-q", "work")
    assert (ember / "src/a.py").read_text() == "new\n"


def test_accepting_in_a_terminal_needs_no_worktree(site, ember, tree):
    shutil.rmtree(tree)
    done = site.cli("task", "accept", "T1", cwd=ember)
    assert (done.returncode, "merged" in done.stdout, standing(site)[0]) == (0, False, "done")


def test_what_was_submitted_to_the_human_comes_back_to_them(site, lead, ann):
    ann.do("take", lead.add())
    ann.do("submit", to="human")
    as_human(site, "return", note="Not yet")

    assert "Submitted T1 to the human" in ann.do("submit")
    assert "waits for the human's review" in lead.cannot("accept")


def test_a_lead_can_still_hand_over_what_the_human_has_returned(site, lead, ann, bob):
    ann.do("take", lead.add())
    ann.do("submit", to="human")
    as_human(site, "return", note="Not yet")

    lead.do("assign", to="bob")

    assert standing(site) == ("open", "bob")
