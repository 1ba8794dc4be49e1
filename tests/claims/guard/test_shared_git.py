"""Stashes and commits belong to the agent that made them. Nothing is claimed in these tests."""

import subprocess
from pathlib import Path

import pytest

from tests.support.claims.shell import ask, run, running
from tests.support.servers import git


@pytest.fixture(autouse=True)
def identity(ember):
    git(ember, "config", "user.name", "Sam")
    git(ember, "config", "user.email", "sam@example.com")


@pytest.fixture
def apart(site, ember):
    """Codex, in a worktree of its own."""
    git(ember, "worktree", "add", "-qb", "x", "../x")
    chat = site.chat("codex", (ember / "../x").resolve())
    chat.join()
    return chat


def work(chat, command):
    with Path(chat.cwd, "src/a.py").open("a") as file:
        file.write(f"by {chat.name}\n")
    assert not run(chat, command).refused


def denied(chat, *commands):
    return [command for command in commands if ask(chat, command).refused]


def test_another_agents_stash_may_not_be_dropped(claude, apart):
    claude.join()
    work(claude, "git stash push -m first")
    work(apart, "git stash push -m second")
    denial = ask(claude, "git stash drop")
    assert "('On x: second'), which codex made" in denial
    takes = [
        "git stash pop",
        "git stash clear",
        "git stash drop stash@{0}",
        "git stash branch b",
        "git stash drop -q 0",
    ]
    takes += ["git update-ref -d refs/stash", "git reflog expire --expire=now --all", "git stash && git stash drop 1"]
    assert denied(claude, *takes) == takes
    assert (
        denied(claude, "git stash apply", "git stash list", "git stash drop stash@{1}", "git stash; git stash pop")
        == []
    )
    assert denied(apart, "git stash pop", "git stash pop; git stash pop") == ["git stash pop; git stash pop"]
    apart.end()
    assert "ask the human" in ask(claude, "git stash drop")


def test_a_stash_is_its_agents_while_the_command_that_made_it_still_runs(claude, apart):
    Path(apart.cwd, "src/a.py").write_text("new")
    with running(apart, "git stash && pytest; git stash pop"):
        git(apart.cwd, "stash")
        assert "which codex made" in ask(claude, "git stash pop")


REWRITES = [
    "git commit --amend --no-edit",
    "git commit --amen -m Better",
    "git reset --soft HEAD~1",
    "git reset HEAD^",
    "git reset --hard start",
    "git rebase -i HEAD~1",
    "git rebase --onto HEAD~1 HEAD",
    "git update-ref HEAD HEAD~1",
    "git commit -m Mine --allow-empty && git reset --soft HEAD~2",
]


def test_another_agents_commit_may_not_be_rewritten(claude, codex, ember):
    git(ember, "tag", "start")
    codex.join()
    work(codex, "git commit -qam 'Fix the parser'")
    assert "('Fix the parser'), which codex made" in ask(claude, REWRITES[0])
    assert denied(claude, *REWRITES) == REWRITES
    assert denied(codex, *REWRITES) == []
    own = ("git commit -m Mine --allow-empty && git commit --amend -m Better", "git revert HEAD", "git reset src/a.py")
    assert denied(claude, *own, "git reset --hard", "git pull --rebase") == []

    work(claude, "git commit -qam Mine")
    assert denied(claude, "git commit --amend", "git reset HEAD~1", "git reset HEAD~2") == ["git reset HEAD~2"]
    codex.end()
    assert denied(claude, "git reset HEAD~2") == []


def test_a_commit_stays_its_agents_through_a_rebase(claude, codex, ember):
    codex.join()
    work(codex, "git commit -qam 'Fix the parser'")
    git(ember, "-c", "user.name=Other", "rebase", "--force-rebase", "HEAD~1")
    assert ask(claude, "git commit --amend").refused


def test_the_persons_commits_and_stashes_are_nobodys(claude, codex, ember):
    codex.join()
    subprocess.run("echo 1 >> src/a.py; git commit -qam Own; echo 2 >> src/a.py; git stash -q", shell=True, cwd=ember)
    run(codex, "git stash; git commit -m 'Nothing to commit'")
    assert denied(claude, "git commit --amend", "git stash drop") == []


def test_a_branch_may_not_be_deleted_with_the_only_copy_of_another_agents_commit(claude, apart, ember):
    work(apart, "git commit -qam 'Fix the parser'")
    deletions = ["git branch -D x", "git branch -f x HEAD", "git checkout -B x", "git update-ref -d refs/heads/x"]
    assert denied(claude, *deletions) == deletions
    git(ember, "merge", "-q", "x")
    assert denied(claude, *deletions, "git reset --hard HEAD~1") == []
