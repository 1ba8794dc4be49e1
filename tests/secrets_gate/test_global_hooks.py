"""After `review --global`, git runs every hook that it would have run. With real git, old and new, and Git LFS."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from secrets_gate.programs import commit_hook
from secrets_gate.programs.hook_scripts import SIGNATURE
from tests.secrets_gate.test_commit_review import COMMIT, add_hook, message, review
from tests.support.isolation import need, need_tool
from tests.support.servers import Unprepared, git, new_repository


@pytest.fixture
def new_git(monkeypatch, home):
    (home / "bin").mkdir()
    (home / "bin/git").symlink_to(need_tool("git"))
    monkeypatch.setenv("PATH", str(home / "bin"), prepend=os.pathsep)
    if not commit_hook.takes_configured_hooks():
        pytest.skip("git 2.54 or later is not installed")


@pytest.fixture(params=["installed git", "new git"])
def either_git(request):
    if request.param == "new git":
        request.getfixturevalue("new_git")


@pytest.fixture
def lfs(home):
    need("git-lfs")
    git(home, "lfs", "install", "--skip-repo")


def attempt(folder, *arguments):
    return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True)


def commit_file(repository, name="notes.txt"):
    (repository / name).write_bytes(os.urandom(64))
    git(repository, "add", "-A")
    subprocess.run(COMMIT, cwd=repository, check=True)


def commit_large_file(repository):
    git(repository, "lfs", "track", "*.bin")
    commit_file(repository, "large.bin")


def uploads(repository):
    """How many large files a push to a new remote leaves there."""
    remote = repository.with_suffix(".git")
    git(repository, "init", "--bare", str(remote))
    git(repository, "remote", "add", "new", remote.as_uri())
    git(repository, "push", "new", "HEAD")
    return sum(file.is_file() for file in remote.glob("lfs/objects/**/*"))


@pytest.mark.parametrize("then", ["nothing", "git lfs install", "a worktree", "the review is removed"])
def test_a_repository_that_takes_up_lfs_later_uploads_its_files(either_git, lfs, ember, home, then):
    review("--global")
    if then == "git lfs install":
        attempt(ember, "lfs", "install")
    if then == "a worktree":
        git(ember, "worktree", "add", str(home / "tree"))
        ember = home / "tree"
    commit_large_file(ember)
    if then == "the review is removed":
        review("--global", "--remove")
    assert uploads(ember) == 1


def test_a_later_clone_uploads_its_files(either_git, lfs, ember, home):
    commit_large_file(ember)
    review("--global")
    git(home, "clone", ember.as_uri(), "clone")
    assert uploads(home / "clone") == 1


def test_forcing_lfs_into_one_repository_leaves_the_hooks_of_another_running(either_git, lfs, ember, home):
    review("--global")
    other = new_repository(home / "other")
    add_hook(other / ".git/hooks", "pre-push", "cat > pushed")
    git(ember, "lfs", "install", "--force")
    commit_large_file(ember)
    assert (uploads(ember), uploads(other)) == (1, 0)
    assert (other / "pushed").read_text().startswith("HEAD ")


def test_a_push_to_a_checked_out_branch_goes_as_git_or_the_repositorys_hook_decides(either_git, ember, home):
    review("--global")
    git(ember, "config", "receive.denyCurrentBranch", "updateInstead")
    git(home, "clone", str(ember), clone := str(home / "clone"))
    commit_file(Path(clone))
    (ember / "src/a.py").write_text("unsaved work")
    assert "unstaged changes" in attempt(clone, "push").stderr
    git(ember, "checkout", ".")
    git(clone, "push")
    assert ((ember / "notes.txt").exists(), git(ember, "status", "--porcelain").strip()) == (True, "")
    add_hook(ember / ".git/hooks", "push-to-checkout", "echo not today >&2; exit 1")
    commit_file(Path(clone))
    assert "not today" in attempt(clone, "push").stderr


def test_a_hooks_folder_that_is_set_for_some_repositories_is_still_theirs(either_git, ember, home):
    add_hook(home / "work-hooks", "pre-commit", "touch checked")
    (home / "work.conf").write_text("[core]\nhooksPath = ~/work-hooks\n")
    git(ember, "config", "--global", "includeIf.gitdir:ember/.path", "~/work.conf")
    review("--global")
    commit_file(ember)
    assert (ember / "checked").exists()


def test_a_new_git_keeps_its_hooks_folder_so_installers_work_and_husky_is_reviewed(new_git, lfs, ember, desk, launch):
    review("--global")
    assert attempt(ember, "config", "core.hooksPath").stdout == ""
    git(ember, "lfs", "install")
    review(ember)
    for husky in (False, True):
        if husky:
            git(ember, "config", "core.hooksPath", ".husky")
        process = launch(*COMMIT, "--allow-empty", cwd=ember, CLAUDECODE="1", **desk.env)
        desk.window().answer(f"Asked once, {husky}")
        assert (process.wait(60), message(ember)) == (0, f"Asked once, {husky}")
    review("--global", "--remove")
    assert "hook" not in (Path.home() / ".gitconfig").read_text()


@pytest.mark.parametrize("by", ["review", "the server's start", "an agent's commit"])
def test_the_hooks_of_the_first_release_are_upgraded(either_git, lfs, ember, home, by):
    folder = commit_hook._own_folder()
    folder.parent.mkdir(parents=True)
    for name in ("pre-push", "post-commit", "post-checkout", "post-merge", "update", "commit-msg"):
        first = f'{sys.executable} -m secrets_gate.commit_review "$1"\n' if name == "commit-msg" else ""
        forward = f'next="$(git rev-parse --git-common-dir)"/hooks/{name}\n[ ! -x "$next" ] || exec "$next" "$@"'
        add_hook(folder, name, f"{SIGNATURE}\n{first if by.endswith('commit') else ''}{forward}")
    git(ember, "config", "--global", "core.hooksPath", str(folder))
    if by == "review":
        review("--global")
    elif by == "the server's start":
        with Unprepared(home / "server"):
            pass
    commit_large_file(ember)
    assert uploads(ember) == 1
