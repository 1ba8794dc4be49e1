"""`meat-proxy review` and its hook, with real git and no server."""

import subprocess
from pathlib import Path

import pytest

from secrets_gate.windows.form import MARKER
from tests.support.isolation import need
from tests.support.servers import MEAT_PROXY, git, new_repository

COMMIT = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "commit", "-qam", "wip"]


def review(*arguments, code=0):
    done = subprocess.run([*MEAT_PROXY, "review", *arguments], capture_output=True, text=True)
    assert done.returncode == code, done.stderr
    return done.stdout + done.stderr


def add_hook(folder, name, line):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\n{line}\n")
    (folder / name).chmod(0o755)


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def message(repository):
    return git(repository, "log", "-1", "--format=%B").strip()


@pytest.fixture
def commit(launch):
    def commit(repository, **env):
        with (repository / "src/a.py").open("a") as file:
            file.write("more\n")
        return launch(*COMMIT, cwd=repository, **env)

    return commit


def test_an_agents_message_is_edited_in_a_popup_with_the_staged_files_below(commit, ember, tmux):
    review(ember)
    process = commit(ember, CLAUDECODE="1", EDITOR=need("vim"), **tmux.env)
    shown = tmux.unlock(MARKER)
    assert "commit message for ember" in shown
    assert "src/a.py | 1 +" in shown
    tmux.type("CAdd the limiter\x1b:wq\r")
    assert (process.wait(), message(ember)) == (0, "Add the limiter")


@pytest.mark.parametrize("agent", [{"CODEX_THREAD_ID": "1"}, {"HERMES_AGENT": "true"}])
def test_a_refusal_aborts_the_commit_and_tells_the_agent_to_ask(commit, ember, desk, agent):
    review(ember)
    process = commit(ember, **agent, **desk.env)
    desk.window().cancel()
    assert "Ask them what to change" in process.communicate()[1]
    assert (process.returncode, message(ember)) == (1, "Start")


def test_the_commit_goes_ahead_for_a_person_on_silence_without_a_window_and_when_switched_off(
    commit, ember, desk, home
):
    review(ember)
    assert commit(ember, **desk.env).wait() == 0
    assert commit(ember, CLAUDECODE="1").wait() == 0
    (switch := home / ".local/state/commit-review-off").parent.mkdir(parents=True)
    switch.touch()
    assert commit(ember, CLAUDECODE="1", **desk.env).wait() == 0
    assert desk.stays_empty(0.1)
    switch.unlink()
    assert commit(ember, CLAUDECODE="1", COMMIT_REVIEW_WAIT="1", **desk.env).wait(60) == 0
    hook = ember / ".git/hooks/commit-msg"
    hook.write_text(hook.read_text().replace("secrets_gate.commit_review", "removed_product"))
    assert commit(ember, CLAUDECODE="1", **desk.env).wait() == 0
    assert git(ember, "log", "--format=%s").split() == ["wip"] * 5 + ["Start"]


def test_an_existing_hook_keeps_its_name_and_neighbours_and_is_put_back(commit, ember, desk):
    hooks = ember / ".git/hooks"
    (hooks / "trailer").write_text("Seen-by")
    add_hook(hooks, "commit-msg", 'printf "\\n%s: %s\\n" "$(cat "$(dirname "$0")/trailer")" "${0##*/}" >> "$1"')
    before = contents(hooks)
    review(ember)
    review(ember)
    process = commit(ember, CLAUDECODE="1", **desk.env)
    desk.window().answer("Better")
    assert (process.wait(), message(ember)) == (0, "Better\n\nSeen-by: commit-msg")
    review(ember, "--remove")
    assert contents(hooks) == before
    assert list(hooks.parent.glob("hooks*")) == [hooks]


def test_a_global_install_keeps_each_repositorys_own_hooks_running_and_asks_once(commit, ember, desk, home):
    add_hook(ember / ".git/hooks", "pre-commit", "touch checked")
    review(ember)
    review("--global")
    for repository in (ember, new_repository(home / "other")):
        process = commit(repository, CLAUDECODE="1", **desk.env)
        desk.window().answer("Better")
        assert (process.wait(60), message(repository)) == (0, "Better")
    assert (ember / "checked").exists()
    review("--global", "--remove")
    assert "hooksPath" not in Path(home, ".gitconfig").read_text()
    assert contents(home / ".config") == {}


def test_one_repositorys_hook_never_lands_in_the_global_hooks_folder(commit, ember, desk, home):
    other, shared = new_repository(home / "other"), home / "my-hooks"
    add_hook(shared, "commit-msg", "touch checked")
    git(ember, "config", "--global", "core.hooksPath", "~/my-hooks")
    before = contents(shared)
    assert "has not put its commits under review" in review(ember, code=1)
    assert contents(shared) == before
    assert commit(other, CLAUDECODE="1", **desk.env).wait(60) == 0

    review("--global")
    process = commit(ember, CLAUDECODE="1", **desk.env)
    desk.window().answer("Better")
    assert (process.wait(), (ember / "checked").exists()) == (0, True)


def test_a_message_that_the_human_has_begun_to_edit_waits_for_them_and_is_never_committed_unfinished(
    commit, ember, tmux
):
    review(ember)
    agent = {"CLAUDECODE": "1", "COMMIT_REVIEW_WAIT": "5", "EDITOR": need("vim"), **tmux.env}
    process = commit(ember, **agent)
    tmux.unlock(MARKER)
    with pytest.raises(subprocess.TimeoutExpired):
        process.wait(5)
    tmux.type("CSlowly\x1b:wq\r")
    assert (process.wait(), message(ember)) == (0, "Slowly")
    tmux.wait_until_closed()
    process = commit(ember, **agent, MEATPROXY_TIMEOUT_S="1")
    tmux.unlock(MARKER)
    assert "nothing was committed" in process.communicate()[1]
    assert message(ember) == "Slowly"


def test_a_commit_does_not_slip_past_while_the_human_reviews_another(commit, ember, tmux, home):
    other = new_repository(home / "other")
    review("--global")
    agent = {"CLAUDECODE": "1", "EDITOR": need("vim"), **tmux.env}
    first = commit(ember, **agent)
    tmux.unlock(MARKER)
    second = commit(other, **agent, COMMIT_REVIEW_WAIT="1")
    assert "answering another window" in second.communicate()[1]
    assert message(other) == "Start"
    tmux.type(":wq\r")
    assert first.wait() == 0
    assert (commit(other, **agent, COMMIT_REVIEW_WAIT="1").wait(), message(other)) == (0, "wip")


def test_a_folder_that_is_no_repository_is_refused(home):
    assert "not a git repository" in review(home, code=1)
