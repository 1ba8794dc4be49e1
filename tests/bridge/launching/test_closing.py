"""`retire NAME --close` loses no work, and launching the name again goes on where it stopped."""

import json
import os
import shutil
import signal
from contextlib import chdir
from pathlib import Path

import pytest

from tests.support.cast import in_background
from tests.support.launching.crew import sockets
from tests.support.servers import git
from tests.support.waiting import PATIENCE, wait_until


def commit(folder, name="work.py"):
    (folder / name).write_text("work\n")
    git(folder, "add", name)
    git(folder, "commit", "-qm", f"Add {name}")
    return git(folder, "rev-parse", "HEAD")


def test_a_worker_with_nothing_of_its_own_is_removed_whole(crew, ember):
    worker = crew.launch("ada")
    worker.claim("README.md")
    (worker.folder / "__pycache__").mkdir()
    (worker.folder / "__pycache__" / "a.pyc").touch()

    answer = json.loads(crew.cli("retire", "ada", "--close", "--json").stdout)

    assert (answer["retired"], answer["kept"]) == (["ada@ember"], None)
    assert not worker.is_running()
    assert not worker.folder.parent.exists()
    assert git(ember, "branch") == "* main\n"
    assert (crew.members(), crew.terminals(), crew.needs()) == ({}, [], [])


def everything_in(folder):
    return {(parent, name) for parent, folders, files, _ in os.fwalk(folder) for name in folders + files}


def untracked(folder):
    git(folder, "config", "status.showUntrackedFiles", "no")
    (folder / "notes.md").write_text("mine")


def ignored(folder):
    (folder.parents[1] / "ember/.git/info/exclude").write_text("*.db\n")
    (folder / "results.db").write_text("mine")


def edited(folder):
    (folder / "README.md").write_text("mine")


def overlooked(folder):
    git(folder, "update-index", "--assume-unchanged", "README.md")
    edited(folder)


def detached(folder):
    git(folder, "switch", "-q", "--detach")
    commit(folder)


def left_detached(folder):
    detached(folder)
    git(folder, "switch", "-q", "meat-proxy/ada")


def nested(folder):
    git(folder, "init", "-q", "inner")


def nested_among_tracked_files(folder):
    git(folder / "src", "init", "-q")
    git(folder / "src", "commit", "-qm", "Mine", "--allow-empty")


def unreadable(folder):
    """By a path that is too long, since no permission stops root."""
    with chdir(folder):
        for name in ["d" * 250] * 20:
            Path(name).mkdir()
            os.chdir(name)
        Path("notes.md").write_text("mine")


def beside_a_cache(folder):
    (folder / "__pycache__").mkdir()
    untracked(folder / "__pycache__")


def stashed(folder):
    edited(folder)
    git(folder, "stash", "-q")


def under_a_ref_of_the_worktrees(folder):
    git(folder, "update-ref", "refs/worktree/saved", git(folder, "commit-tree", "-m", "Mine", "HEAD^{tree}").strip())


def left_detached_by_a_rebase(folder):
    detached(folder)
    git(folder, "rebase", "-q", "main", "meat-proxy/ada")


def in_a_submodule_that_was_emptied(folder):
    git(folder, "-c", "protocol.file.allow=always", "submodule", "add", "-q", str(folder.parents[1] / "ember"), "sub")
    commit(folder / "sub")
    git(folder, "rm", "-qf", "sub", ".gitmodules")


def broken_index(folder):
    (folder.parents[1] / "ember/.git/worktrees/ada/index").write_text("not an index")


def unlinked(folder):
    (folder / ".git").unlink()


def bisecting(folder):
    git(folder, "bisect", "start")


def locked(folder):
    git(folder, "worktree", "lock", ".")


@pytest.mark.parametrize(
    ("work", "why"),
    [
        (untracked, "files of its own: notes.md"),
        (ignored, "files of its own: results.db"),
        (edited, "uncommitted changes to README.md"),
        (overlooked, "overlook changes to README.md"),
        (commit, "meat-proxy/ada has 1 commit that no other branch has"),
        (detached, "1 commit on a detached HEAD"),
        (left_detached, "1 commit on a detached HEAD"),
        (nested, "files of its own: inner/"),
        (nested_among_tracked_files, "files of its own: src/.git/"),
        (unreadable, "no telling whether it holds work"),
        (beside_a_cache, "files of its own: __pycache__/notes.md"),
        (stashed, "a stash was made on meat-proxy/ada"),
        (under_a_ref_of_the_worktrees, "1 commit on a detached HEAD"),
        (left_detached_by_a_rebase, "1 commit on a detached HEAD"),
        (in_a_submodule_that_was_emptied, "submodule"),
        (broken_index, "no telling whether it holds work: git failed"),
        (unlinked, "no telling whether it holds work"),
        (bisecting, "a bisection is under way"),
        (locked, "locked"),
    ],
)
def test_a_worktree_that_may_hold_work_stays_and_the_answer_says_why(crew, ember, work, why):
    worker = crew.launch("ada")
    work(worker.folder)
    before = everything_in(worker.folder)

    answer = crew.close("ada")

    assert f"Kept {worker.folder}" in answer
    assert why in answer
    if work in (untracked, edited, ignored, commit, bisecting):
        assert (f"To commit them: git -C {worker.folder} add -A" in answer) == (work in (untracked, edited))
    assert everything_in(worker.folder) == before
    assert "meat-proxy/ada" in git(ember, "branch")
    assert not worker.is_running()


def test_a_copied_file_that_was_changed_keeps_the_worktree(crew, ember):
    for name in (".worktreeinclude", ".env", ".git/info/exclude"):
        (ember / name).write_text(".env\n")
    (crew.launch("ada").folder / ".env").write_text("KEY=new\n")

    assert "files of its own: .env" in crew.close("ada")


def test_two_workers_closed_at_once_do_not_each_count_on_the_others_branch(crew, ember):
    tip = commit(crew.launch("ada").folder).strip()
    crew.launch("bob", "--base", "meat-proxy/ada")
    # Each deletion waits, so that the other closing has time to look.
    (slow := crew.programs / "git").write_text(
        f'#!/bin/sh\ncase "$*" in *"branch -D"*) sleep 2;; esac\nexec {shutil.which("git")} "$@"\n'
    )
    slow.chmod(0o755)

    for closing in [in_background(crew.close, name) for name in ("ada", "bob")]:
        closing.result(PATIENCE)

    assert git(ember, "branch", "--contains", tip)


@pytest.mark.parametrize("work", [None, untracked, edited, detached])
def test_what_the_person_does_while_the_set_up_hangs_is_kept(crew, ember, home, work):
    (ember / ".git/info/exclude").write_text("packages\n")
    setup = f"echo >> packages; test -e {home}/mended || sleep 600"
    crew.server.configure(worktree_setup=json.dumps({str(ember): setup}))
    folder, verb = ember.parent / "ember.worktrees/ada", in_background(crew.cli, "launch", "ada", "--client", "claude")
    wait_until((folder / "packages").exists, "the set-up")
    if work:
        work(folder)

    assert ("Kept" if work else "Removed") in crew.close("ada")

    verb.result(PATIENCE)
    (home / "mended").touch()
    assert (crew.launch("ada").folder / "packages").read_text() == ("\n\n" if work else "\n")
    assert ("Kept" if work else "Removed") in crew.close("ada")


def test_a_file_that_the_person_writes_during_the_set_up_is_not_taken_for_its_own(crew, ember, home):
    (ember / ".git/info/exclude").write_text("packages\n")
    (ember / ".worktreeinclude").write_text("local.cfg\n")
    (ember / "local.cfg").touch()
    setup = f"touch packages; until test -e {home}/go; do sleep 0.1; done"
    crew.server.configure(worktree_setup=json.dumps({str(ember): setup}))
    folder, launching = ember.parent / "ember.worktrees/ada", in_background(crew.launch, "ada")
    wait_until((folder / "packages").exists, "the set-up")
    untracked(folder)
    (home / "go").touch()
    launching.result(PATIENCE)

    assert "files of its own: notes.md." in crew.close("ada")


def test_a_worktree_in_which_another_chat_works_stays(crew):
    worker = crew.launch("ada")
    crew.server.chat("codex", worker.folder).join()

    assert "because codex is working in it" in crew.close("ada")
    assert set(crew.members()) == {"codex"}


def test_a_branch_of_the_persons_stays(crew, ember):
    git(ember, "branch", "theirs")
    worker = crew.launch("ada")
    git(worker.folder, "switch", "-q", "theirs")
    tip = commit(worker.folder)

    assert "Removed" in crew.close("ada")
    assert git(ember, "branch").split() == ["*", "main", "theirs"]
    assert git(ember, "rev-parse", "theirs") == tip


def test_closing_again_after_the_merge_tidies_up(crew, ember):
    worker = crew.launch("ada")
    commit(worker.folder)
    assert "Kept" in crew.close("ada")

    git(ember, "merge", "-q", "meat-proxy/ada")

    assert "Removed" in crew.close("ada")
    assert "--resume" not in crew.launch("ada").argv


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_launching_the_name_again_resumes_its_chat_in_its_worktree(crew, client):
    first = crew.launch("ada", client=client)
    untracked(first.folder)
    crew.close("ada")
    assert "still has its worktree" in crew.refused("ada", "--here", client=client)

    second = crew.launch("Ada", client=client)

    assert (second.folder, second.session_id) == (first.folder, first.session_id)
    assert second.answer.startswith("Resumed")
    assert [entry["session_id"] for entry in crew.members().values()] == [first.session_id]


def test_another_client_goes_on_in_the_worktree_of_one_that_was_killed(crew):
    first = crew.launch("ada", client="codex")
    assert "taken by a worker that is running" in crew.refused("ada")
    os.kill(first.pid, signal.SIGKILL)
    wait_until(lambda: not first.is_running(), "the client to die")
    assert "Launch it again" in crew.cli("attach", "ada").stderr

    second = crew.launch("ada")

    assert second.folder == first.folder
    assert crew.members()["ada"]["runtime"] == "claude"


def test_a_chat_that_cannot_be_resumed_costs_no_work_and_is_not_tried_again(crew):
    first = crew.launch("ada")
    untracked(first.folder)
    crew.close("ada")

    assert "launching it again begins a new one" in crew.refused("ada", env={"EXIT": "1"})
    crew.started("ada")

    assert crew.launch("ada").session_id != first.session_id
    assert (first.folder / "notes.md").exists()


def test_a_worktree_that_was_deleted_is_made_again_from_its_branch(crew):
    first = crew.launch("ada")
    tip = commit(first.folder)
    crew.close("ada")
    shutil.rmtree(first.folder)

    second = crew.launch("ada")

    assert second.folder == first.folder
    assert git(second.folder, "rev-parse", "HEAD") == tip


def test_a_deleted_worktree_whose_commit_is_on_no_branch_is_not_forgotten(crew, ember):
    first = crew.launch("ada")
    detached(first.folder)
    crew.close("ada")
    shutil.rmtree(first.folder)

    assert "is gone, but it has 1 commit on a detached HEAD" in crew.refused("ada")
    assert "detached HEAD" in git(ember, "worktree", "list")


def test_a_plain_folder_in_the_worktrees_place_is_refused(crew):
    first = crew.launch("ada")
    unlinked(first.folder)
    crew.close("ada")

    assert "no longer a worktree" in crew.refused("ada")
    assert (first.folder / "README.md").exists()


def test_only_the_human_closes_and_only_what_was_launched(crew, claude):
    worker = crew.launch("ada")
    claude.join()

    by_agent = crew.cli("retire", "ada", "--close", env={"CLAUDE_CODE_SESSION_ID": claude.session_id})
    not_launched = crew.cli("retire", "claude", "--close")

    assert (by_agent.returncode, not_launched.returncode) == (1, 1)
    assert "not started by `meat-proxy launch`" in not_launched.stderr
    assert worker.is_running()
    assert set(crew.members()) == {"ada", "claude"}


def test_a_client_is_ended_though_tmux_has_lost_its_socket(crew):
    worker = crew.launch("ada")
    (socket := sockets()[0]).rename(socket.with_name("meat-proxy-moved"))

    crew.close("ada")

    assert not worker.is_running()


def test_closing_a_worker_that_died_leaves_no_need(crew):
    worker = crew.launch("ada")
    os.kill(worker.pid, signal.SIGKILL)
    wait_until(crew.needs, "its death to be noticed")

    assert "Removed" in crew.close("ada")
    assert crew.needs() == []
