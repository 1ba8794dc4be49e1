"""The warning that two worktrees change one file."""

import shutil

import pytest

from claims.guard import worktrees
from tests.support.changes import commit, worker, write
from tests.support.claims.shell import edit
from tests.support.servers import git
from tests.support.waiting import PATIENCE


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(worktrees, "BEFORE_AN_EDIT_S", PATIENCE)
    monkeypatch.setattr(worktrees, "WITH_A_CLAIM_S", PATIENCE)


def test_it_outlasts_the_commit_the_claim_and_the_chat(site, ember):
    (ada, tree), (bob, _) = worker(site, ember, "ada"), worker(site, ember, "bob", "claude")
    assert edit(bob, "src/a.py") == ""
    ada.claim("src/a.py", "src/b.py")
    commit(tree, {"src/a.py": "ada\n", "src/b.py": "ada\n"})
    ada.end()

    assert f"ada has changed src/a.py in another worktree, {tree}." in edit(bob, "src/a.py")
    assert edit(bob, "src/a.py") == edit(bob, "README.md") == ""
    assert "Warning: ada has changed src/a.py, src/b.py in another worktree" in bob.claim("src")


def test_it_needs_neither_a_claim_nor_a_commit(site, ember):
    (_, tree), (bob, _) = worker(site, ember, "ada"), worker(site, ember, "bob")
    write(tree, {"new.py": "ada\n"})

    assert "ada has changed new.py" in edit(bob, "new.py")


@pytest.mark.parametrize("ending", ["merged into the base", "merged into mine", "removed", "undone"])
def test_it_ends_when_there_is_nothing_left_to_merge(site, ember, ending):
    (_, tree), (bob, own) = worker(site, ember, "ada"), worker(site, ember, "bob")
    commit(tree, {"src/a.py": "ada\n"})
    assert "Warning" in bob.claim("src/a.py")
    if ending == "removed":
        shutil.rmtree(tree)
    elif ending == "undone":
        commit(tree, {"src/a.py": "old\n"})
    else:
        git(own if ending == "merged into mine" else ember, "merge", "-q", "ada")

    assert "Warning" not in bob.claim("src/a.py")


def test_what_was_committed_before_a_worktree_was_made_is_no_cause(site, claude, ember):
    claude.join()
    commit(ember, {"src/a.py": "the lead's\n"})
    bob, _ = worker(site, ember, "bob")

    assert edit(bob, "src/a.py") == ""
