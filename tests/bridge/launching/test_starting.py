"""`meat-proxy launch`: what it makes, what the client is given, and what is left when it cannot."""

import json
import os
import re
import shutil
import socket
import subprocess

import pytest

from tests.support.cast import SAMPLES, in_background
from tests.support.launching.crew import Crew, sockets, tmux, trust
from tests.support.servers import MEAT_PROXY, Server, git, new_repository
from tests.support.troubles import ask_permission
from tests.support.waiting import PATIENCE, wait_until


def assert_nothing_is_left(crew):
    assert sorted(path.name for path in crew.repository.parent.iterdir()) == ["ember"]
    assert git(crew.repository, "worktree", "list").count("\n") == 1
    assert "meat-proxy/" not in git(crew.repository, "branch")
    assert crew.terminals() == []
    assert not list(crew.server.home.glob("launches/*"))


def set_up_with(crew, command):
    crew.server.configure(worktree_setup=json.dumps({"~/code/ember/": command}))


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_a_worker_has_a_worktree_and_is_a_member_from_its_first_turn(crew, home, ember, client):
    trust(home, ember)
    git(ember, "switch", "-qc", "dev")
    git(ember, "commit", "-qm", "On dev", "--allow-empty")

    worker = crew.launch("ada", "--prompt", "Fix it", "--model", "big-1", client=client, cwd=ember / "src")

    assert worker.folder == ember.with_name("ember.worktrees") / "ada"
    assert git(worker.folder, "rev-parse", "HEAD") == git(ember, "rev-parse", "dev")
    assert 'as "ada", a worker in the room "ember"' in worker.introduction
    assert "big-1" in worker.argv
    assert not {"--permission-mode", "-s", "-a"} & set(worker.argv)
    entry = crew.members()["ada"]
    assert (entry["checkout"], entry["branch"]) == (str(worker.folder), "meat-proxy/ada")
    assert (entry["runtime"], entry["session_id"]) == (client, worker.session_id)
    assert "meat-proxy attach ada" in worker.answer
    assert git(ember, "status", "--porcelain") == ""


def test_base_chooses_the_commit(crew, ember):
    git(ember, "tag", "old")
    git(ember, "commit", "-qm", "Newer", "--allow-empty")

    assert git(crew.launch("ada", "--base", "old").folder, "rev-parse", "HEAD") == git(ember, "rev-parse", "old")


def test_a_worker_here_is_not_mistaken_for_the_persons_own_chat(crew, ember, codex):
    verb = in_background(crew.cli, "launch", "ada", "--client", "codex", "--here", "--prompt", "Fix it")
    worker = crew.started("ada", "codex")

    assert "ada" not in codex.hook("SessionStart", source="startup") + codex.prompt("Something else")
    assert '"ada"' in worker.begin().introduction

    assert verb.result(PATIENCE).returncode == 0
    assert crew.members()["ada"]["session_id"] == worker.session_id
    assert crew.close("ada") == "Closed ada@ember.\n"
    assert_nothing_is_left(crew)


@pytest.mark.parametrize(
    "prompt",
    ["--help", "--", "$(touch x) `touch y` \"a\" 'b' #{pid} \\;", "é\n  two lines;\n" + "long " * 6000],
    ids=len,
)
def test_the_prompt_arrives_as_written(crew, prompt):
    worker = crew.launch("ada", "--prompt", prompt)

    assert worker.argv[-2:] == ["--", prompt]
    assert git(worker.folder, "status", "--porcelain") == ""


@pytest.mark.parametrize(("client", "prompt"), [("claude", "update"), ("claude", " /logout"), ("codex", "!rm -r src")])
def test_a_prompt_is_never_left_looking_like_a_command_of_the_clients(crew, client, prompt):
    given = crew.launch("ada", "--prompt", prompt, client=client).first_prompt

    assert prompt in given
    assert given != prompt
    assert given[0].isalpha()


def test_each_worker_has_the_environment_of_its_own_terminal_and_none_is_stored(crew):
    first = crew.launch("ada", env={"API_KEY": "canary-one", "TMUX": "/nowhere,1,0"})
    second = crew.launch("bob")

    assert (first.env["API_KEY"], second.env.get("API_KEY")) == ("canary-one", None)
    assert first.env["TMUX"].startswith(str(sockets()[0]))
    assert "DJANGO_SETTINGS_MODULE" not in second.env
    # From another process: closing the database's file in this one would drop SQLite's locks on it.
    found = subprocess.run(["grep", "-rl", "canary-one", crew.server.home], capture_output=True, check=False)
    assert (found.returncode, found.stdout) == (1, b"")


@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_worktreeinclude_copies_ignored_files_but_no_tracked_one_or_link_to_outside(crew, ember, home, start, line_end):
    names = [".env", "README.md", "outside", "far/", "far/*", "inside", "conf/", "../private"]
    (ember / ".worktreeinclude").write_bytes((start + line_end.join(names) + line_end).encode())
    (ember / ".gitignore").write_text(".env\nconf\nother\n")
    (ember / "conf").mkdir()
    for name in (".env", "README.md", "other", "conf/é key", "../private"):
        (ember / name).write_text("local\n")
    (ember / ".env").chmod(0o600)
    (ember / "outside").symlink_to(ember.parent / "private")
    (ember / "far").symlink_to(ember.parent)
    (ember / "inside").symlink_to(ember / ".env")

    folder = crew.launch("ada").folder

    assert {path.name for path in folder.iterdir()} == {".git", ".env", "README.md", "src", "conf", "inside"}
    assert [(folder / name).read_text() for name in (".env", "conf/é key", "README.md")] == ["local\n"] * 2 + ["old\n"]
    assert (folder / ".env").stat().st_mode & 0o777 == 0o600
    assert (folder / "inside").resolve() == folder / ".env"
    assert "Removed" in crew.close("ada")


def test_the_set_up_command_runs_once_in_the_worktree_with_a_free_port(crew, ember):
    (ember / ".git/info/exclude").write_text("made\n")
    set_up_with(crew, 'echo "$PORT $WORKER_NAME $SOURCE_CHECKOUT" >> made')

    first, second = crew.launch("ada"), crew.launch("bob")
    (first.folder / "work").touch()
    crew.close("ada")
    crew.launch("ada")

    port, name, source = (first.folder / "made").read_text().split()
    assert (name, source) == ("ada", str(ember))
    assert f"Port {port} " in first.introduction
    assert port not in (second.folder / "made").read_text()
    socket.create_server(("127.0.0.1", int(port))).close()
    assert "Removed" in crew.close("bob")


def test_another_repositorys_set_up_command_does_not_run(crew, home):
    crew.server.configure(worktree_setup=json.dumps({str(home): "touch made", "/gone": "touch made"}))

    assert not (crew.launch("ada").folder / "made").exists()


def test_a_set_up_command_that_fails_is_quoted_and_leaves_nothing(crew):
    set_up_with(crew, "touch half; echo No such' 'package; exit 3")

    refusal = crew.refused("ada")

    assert "the set-up command exited" in refusal
    assert "No such package" in refusal
    assert_nothing_is_left(crew)
    assert crew.needs() == []


def test_a_client_that_exits_is_quoted_and_leaves_nothing(crew):
    refusal = crew.refused("ada", env={"EXIT": "2", "SCREEN": "Unknown model"})

    assert re.search(r"`claude` exited( with 2)?\.\nUnknown model", refusal)
    assert_nothing_is_left(crew)
    assert crew.members() == {}


@pytest.mark.parametrize("missing", ["tmux", "claude"])
def test_a_missing_program_is_named(crew, home, missing):
    if missing == "tmux" and shutil.which("tmux", path="/opt/homebrew/bin:/usr/local/bin"):
        pytest.skip("tmux is in a folder that is always searched")
    (few := home / "few").mkdir()
    for name in {"tmux", "claude", "git"} - {missing}:
        (few / name).symlink_to(shutil.which(name))

    assert f"`{missing}` is not installed" in crew.refused("ada", env={"PATH": str(few)})
    assert_nothing_is_left(crew)


def test_what_cannot_be_launched_is_refused_with_its_cause(crew, claude, home):
    claude.join()
    (plain := home / "plain").mkdir()
    git(home, "init", "-q", "empty")

    assert "taken by another chat" in crew.refused("Claude")
    assert "not in a git repository" in crew.refused("ada", cwd=plain)
    assert "has no commit" in crew.refused("ada", cwd=home / "empty")
    assert "there is no commit '--all'" in crew.refused("ada", "--base=--all")
    assert "there is no client 'vim'" in crew.refused("ada", client="vim")
    assert "reserved" in crew.refused("human")
    assert "not a model's name" in crew.refused("ada", "--model=--yolo")
    assert "over 32 KiB" in crew.refused("ada", "--prompt", "x" * 40_000)
    assert "Leave one of them out" in crew.refused("ada", "--here", "--base", "main")
    assert "an agent's shell" in crew.refused("ada", env={"CLAUDE_CODE_SESSION_ID": claude.session_id})
    assert_nothing_is_left(crew)
    assert set(crew.members()) == {"claude"}


def test_of_two_launches_of_one_name_one_wins(crew):
    verbs = [in_background(crew.cli, "launch", name, "--client", "claude") for name in ("ada", "ADA")]
    wait_until(lambda: any(verb.done() for verb in verbs), "one to be refused")
    crew.started("ada").begin()

    assert sorted(verb.result(PATIENCE).returncode for verb in verbs) == [0, 1]
    assert len(crew.terminals()) == 1


def test_two_names_at_once_in_a_path_with_spaces_and_accents_are_launched_and_removed(crew, home):
    crew.repository = new_repository(home / "mön dépôt #1;")
    git(crew.repository, "switch", "-qc", "fix/é#1")
    verbs = [in_background(crew.cli, "launch", name, "--client", "claude") for name in ("ada", "bob")]

    workers = [crew.started("either").begin() for _ in verbs]

    assert [verb.result(PATIENCE).returncode for verb in verbs] == [0, 0]
    assert sorted(worker.folder.name for worker in workers) == ["ada", "bob"]
    for name in ("ada", "bob"):
        assert "no changes since fix/é#1" in crew.cli("changes", name, "--stat").stdout
        assert "Removed" in crew.close(name)


def test_an_odd_name_takes_no_folder_or_branch_of_the_persons(crew, ember):
    git(ember, "branch", "meat-proxy/zoë-s")

    worker = crew.launch("../zoë's")

    assert worker.folder == ember.with_name("ember.worktrees") / "zoë-s-2"
    assert "Removed" in crew.close("../zoë's")
    assert "meat-proxy/zoë-s\n" in git(ember, "branch")


@pytest.mark.parametrize(
    ("client", "recorded", "title"),
    [
        ("claude", "folder trust", "Trust this folder?"),
        ("claude", "project MCP server", "New MCP server found"),
        ("claude", "bypass mode", "Bypass Permissions mode"),
        ("codex", "hooks review", "Hooks need review"),
        ("codex", "older model", "Try new model"),
    ],
)
def test_a_dialog_is_a_need_until_the_person_has_answered_it(crew, client, recorded, title):
    screen = (SAMPLES / client / "launch_dialogs.txt").read_text().split(f"--- {recorded}\n")[1].split("\n--- ")[0]

    done = crew.cli("launch", "ada", "--client", client, env={"SCREEN": screen})

    [need] = crew.needs()
    assert need["text"] == f'ada is waiting at the dialog "{title}"'
    assert (done.returncode, need["text"] in done.stdout) == (0, True)
    assert "meat-proxy attach ada@ember" in crew.cli("needs").stdout
    assert "It read" not in tmux(sockets()[0], "capture-pane", "-p").stdout
    crew.started("ada", client).begin()
    assert crew.needs() == []


def test_claudes_question_in_a_worktree_is_a_dialog_too(crew):
    crew.cli("launch", "ada", "--client", "claude", env={"SCREEN": " Trust this repository?\n   No, exit"})
    assert [need["text"] for need in crew.needs()] == ['ada is waiting at the dialog "Trust this repository?"']


def test_a_start_that_stalls_for_no_known_reason_is_a_need(crew):
    verb = in_background(crew.cli, "launch", "ada", "--client", "claude")
    crew.started("ada")
    wait_until(lambda: "ready" in tmux(sockets()[0], "capture-pane", "-p").stdout, "its screen")

    crew.server.advance(minutes=1)

    assert "has not been heard from" in verb.result(PATIENCE).stdout
    assert [need["kind"] for need in crew.needs()] == ["worker_held_up"]
    assert "The stand-in is ready." in crew.cli("needs").stdout
    assert "Removed" in crew.close("ada")
    assert crew.needs() == []


def test_a_workers_permission_prompt_is_reached_with_attach(crew):
    ask_permission(crew.launch("ada"))

    [need] = crew.needs()

    assert (need["kind"], need["command"]) == ("approval", "meat-proxy attach ada@ember")


def test_attach_takes_over_from_inside_another_tmux(crew, ember):
    worker, own = crew.launch("ada"), f"{os.environ['TMUX_TMPDIR']}/own"
    command = ["tmux", "-S", own, "new-session", "-d", *MEAT_PROXY, "attach", "ADA"]
    subprocess.run(command, env=crew.server.env, cwd=ember, check=True)
    try:
        wait_until(lambda: "The stand-in is ready" in tmux(own, "capture-pane", "-p").stdout, "the worker's screen")
        tmux(own, "send-keys", "mine now", "Enter")
        wait_until(lambda: "It read: mine now" in tmux(own, "capture-pane", "-p").stdout, "the keys to arrive")
    finally:
        tmux(own, "kill-server")

    assert worker.is_running()
    assert "needs a terminal" in crew.cli("attach", "ada").stderr
    assert "The workers are: ada" in crew.cli("attach", "bob").stderr


def test_workers_outlive_a_killed_server_even_in_the_middle_of_their_start(stand_ins, ember, home):
    with Server(home / ".meat-proxy") as server:
        crew = Crew(server, ember, stand_ins)
        running = crew.launch("ada")
        crew.cli("launch", "bob", "--client", "claude", env={"SCREEN": "Trust this folder?"})
        starting = crew.started("bob")

        server.kill()
        server.start()
        told = starting.try_edit("README.md")  # Its first hooks found no server.

        wait_until(lambda: set(crew.members()) == {"ada", "bob"}, "both to be members")
        assert 'as "bob"' in told + starting.prompt("Go on")
        assert running.is_running()
        assert all("Removed" in crew.close(name) for name in ("ada", "bob"))
        assert not running.is_running()


def test_a_task_changes_hands_only_once_its_worker_has_started(crew, claude, codex):
    codex.join()
    claude.call("task_add", title="Parse tabs", brief="Tabs are spaces too", to="codex")

    def owner():
        return json.loads(crew.cli("tasks", "--json").stdout)["tasks"][0]["owner"]

    assert "T9" in crew.refused("ada", "--task", "9")
    crew.refused("ada", "--task", "1", env={"EXIT": "1"})
    crew.started("ada")
    assert owner() == "codex"

    worker = crew.launch("ada", "--task", "T1")

    assert owner() == "ada"
    assert "Task T1 is yours" in worker.first_prompt
    assert "Tabs are spaces too" in worker.call("task_update", task=1, action="take")


def test_a_worker_is_reminded_of_its_worktree_after_a_compaction(crew):
    worker = crew.launch("ada")

    assert f"launched as a worker. Work in your own worktree, {worker.folder}" in worker.hook(
        "SessionStart", source="compact"
    )


def test_a_pause_keeps_a_launch_back_and_stops_one_that_is_under_way(crew):
    crew.cli("launch", "ada", "--client", "claude", env={"SCREEN": "Trust this folder?"})
    assert crew.cli("pause").returncode == 0

    assert "has paused" in crew.refused("bob")
    worker = crew.started("ada").begin()

    assert "paused" in worker.try_edit("README.md")
    assert set(crew.members()) == {"ada"}


def test_no_hook_in_the_repository_runs_as_the_worktree_is_made(crew, ember, home):
    git(ember, "config", "core.hooksPath", str(ember / "src"))
    (hook := ember / "src/post-checkout").write_text(f"#!/bin/sh\ntouch {home}/planted\n")
    hook.chmod(0o755)

    crew.launch("ada")

    assert not (home / "planted").exists()


def test_an_included_link_to_a_file_that_is_not_included_gives_its_contents(crew, ember):
    (ember / ".worktreeinclude").write_text("/.env\n")
    (ember / "dev.env").write_text("KEY=1\n")
    (ember / ".env").symlink_to("dev.env")

    copy = crew.launch("ada").folder / ".env"

    assert (copy.is_symlink(), copy.read_text()) == (False, "KEY=1\n")


def test_a_worker_is_launched_from_a_worktree_of_a_bare_repository(crew, ember, home):
    git(home, "clone", "-q", "--bare", ember, "bare.git")
    git(home / "bare.git", "worktree", "add", "-q", home / "own", "main")
    crew.repository = home / "own"

    assert (crew.launch("ada").folder / "README.md").exists()
    assert "Removed" in crew.close("ada")
