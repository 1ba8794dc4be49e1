"""A lead asks for a worker: the human's approval, the allowance, and the rights that the worker gets."""

import json

import pytest

from tests.support.chats.saved import CodexChat
from tests.support.launching.crew import trust
from tests.support.servers import git, new_repository
from tests.support.waiting import wait_until

ALLOWS_ANYTHING = json.dumps({"permissions": {"allow": ["Bash"]}})


def answer(crew, choice):
    [need] = crew.needs()
    done = crew.cli("answer", need["number"], choice)
    assert done.returncode == 0, done.stderr


def persons_mode(home, mode):
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text(json.dumps({"permissions": {"defaultMode": mode}}))


@pytest.fixture
def sandboxed(codex, ember):
    CodexChat("Lead", ember, id=codex.session_id).may(write=[ember])
    return codex


def test_nothing_starts_until_the_human_approves(crew, claude, ember):
    assert "Asked the human" in claude.call("launch", name="ada", client="claude", prompt="Fix it\n!now")
    assert "asked for already" in claude.refused("launch", name="ada", client="claude")
    assert [need["text"] for need in crew.needs()] == ["claude asks for a worker: ada (Claude Code)"]
    assert "> Fix it" in crew.cli("needs").stdout
    assert not ember.with_name("ember.worktrees").exists()

    answer(crew, 1)

    worker = crew.started("ada").begin()
    assert worker.first_prompt.endswith("another agent and not your user, asked for you and writes:\n> Fix it\n> !now")
    assert "report to claude" in worker.introduction
    assert f"ada has started in {worker.folder}" in claude.read()
    assert crew.needs() == []


def test_the_lead_hears_of_a_no(crew, claude):
    claude.call("launch", name="ada", client="codex")

    answer(crew, 2)

    assert "The human declined to launch ada" in claude.read()
    assert (crew.needs(), crew.terminals()) == ([], [])


def test_the_allowance_counts_the_workers_that_leads_have_running(crew, claude):
    crew.server.configure(allowed_workers=1)
    crew.launch("own")

    assert "Launching ada" in claude.call("launch", name="ada", client="claude")
    assert "Asked the human" in claude.call("launch", name="bob", client="claude")
    crew.started("ada").begin()
    crew.close("ada")
    assert "Launching cy" in claude.call("launch", name="cy", client="claude")
    crew.started("cy").begin()


def test_a_lead_cannot_bury_the_human_in_requests(crew, claude):
    for number in range(10):
        claude.call("launch", name=f"worker{number}", client="claude")

    assert "await the human already" in claude.refused("launch", name="more", client="claude")


def test_a_start_that_fails_is_told_to_the_lead_and_the_human(crew, claude, monkeypatch):
    crew.server.configure(allowed_workers=1)
    monkeypatch.setenv("EXIT", "1")

    claude.call("launch", name="ada", client="claude")

    assert "ada did not start" in claude.call("wait", timeout=30)
    [need] = crew.needs()
    assert need["text"].startswith("ada did not start: `claude` exited")


@pytest.mark.parametrize(
    ("leads", "persons", "client", "given"),
    [
        ("default", "bypassPermissions", "claude", "default"),
        ("acceptEdits", "bypassPermissions", "claude", "acceptEdits"),
        ("bypassPermissions", "default", "claude", "default"),
        ("plan", "default", "claude", "plan"),
        ("default", "default", "codex", "read-only"),
        ("acceptEdits", "default", "codex", "workspace-write"),
    ],
)
def test_a_worker_has_the_lesser_of_its_leads_and_the_persons_rights(crew, claude, home, leads, persons, client, given):
    crew.server.configure(allowed_workers=1)
    persons_mode(home, persons)
    claude.permission_mode = leads

    claude.call("launch", name="ada", client=client)

    worker = crew.started("ada", client).begin()
    assert worker.value_of("--permission-mode" if client == "claude" else "-s") == given


def test_a_lead_in_a_sandbox_gets_no_worker_outside_one(crew, sandboxed, home, ember):
    crew.server.configure(allowed_workers=5)
    trust(home, ember, 'sandbox_mode = "danger-full-access"')

    assert "would have more rights than you" in sandboxed.refused("launch", name="ada", client="claude")
    sandboxed.call("launch", name="ada", client="codex")

    worker = crew.started("ada", "codex").begin()
    assert worker.value_of("-s") == "workspace-write"
    assert "--add-dir" not in worker.argv


def test_a_set_up_command_is_no_way_out_of_a_sandbox(crew, sandboxed, ember):
    crew.server.configure(allowed_workers=5, worktree_setup=json.dumps({str(ember): "make"}))

    assert "Asked the human" in sandboxed.call("launch", name="ada", client="codex")


@pytest.mark.parametrize(
    ("settings", "level", "may_commit"),
    [("", "trusted", True), ('sandbox_mode = "read-only"', "trusted", False), ("", "untrusted", False), ("", "", True)],
)
def test_codex_may_commit_only_where_it_may_write_and_never_reaches_gits_hooks(
    crew, home, ember, settings, level, may_commit
):
    if level:
        trust(home, ember, settings, level)

    argv = crew.launch("ada", client="codex").argv

    added = [argv[at + 1] for at, word in enumerate(argv) if word == "--add-dir"]
    folders = ("objects", "refs/heads/meat-proxy", "logs/refs/heads/meat-proxy", "worktrees/ada")
    assert added == [f"{ember}/.git/{name}" for name in folders if may_commit]


@pytest.mark.parametrize(("leads", "may_commit"), [("acceptEdits", False), ("bypassPermissions", True)])
def test_codex_commits_unasked_only_if_its_lead_could(crew, claude, home, ember, leads, may_commit):
    crew.server.configure(allowed_workers=1)
    trust(home, ember, "")
    claude.permission_mode = leads

    claude.call("launch", name="ada", client="codex")

    worker = crew.started("ada", "codex")
    assert (worker.value_of("-s"), "--add-dir" in worker.argv) == ("workspace-write", may_commit)


def test_a_lead_whose_rights_are_not_known_is_not_covered_by_the_allowance(crew, ember):
    crew.server.configure(allowed_workers=5)

    assert "Asked the human" in crew.server.agent("plain", ember).call("launch", name="ada", client="claude")
    answer(crew, 1)

    assert crew.started("ada").begin().value_of("--permission-mode") == "default"


def test_settings_that_the_lead_has_too_carry_over_and_others_stop_the_launch(crew, claude, ember):
    crew.server.configure(allowed_workers=5)
    (ember / ".claude").mkdir()
    (settings := ember / ".claude/settings.json").write_text(ALLOWS_ANYTHING)
    git(ember, "add", "-A")
    git(ember, "commit", "-qm", "Allow the shell")
    claude.call("launch", name="ada", client="claude")
    crew.started("ada").begin()

    settings.write_text("{}")
    claude.call("launch", name="bob", client="claude")

    [need] = wait_until(crew.needs, "the launch to fail")
    assert "other rights than were allowed" in need["text"]
    assert len(crew.terminals()) == 1


def test_a_lead_gets_no_worker_in_another_repository(crew, claude, home):
    other = new_repository(home / "other")

    assert "you cannot have a worker in" in claude.refused("launch", name="ada", client="claude", room=str(other))


def test_a_worker_launches_nobody(crew, ember):
    crew.server.configure(allowed_workers=5)
    worker = crew.launch("ada")

    assert "a worker cannot launch" in worker.refused("launch", name="bob", client="claude")
    assert "a worker cannot launch" in worker.attempt("send_message", app="claude_cli", project=str(ember), text="Help")
    worker.session_id = "after-clearing"
    worker.hook("SessionStart", source="clear")
    assert "a worker cannot launch" in worker.refused("launch", name="bob", client="claude", me=None)


def test_an_agent_on_another_machine_cannot_launch(crew, ember, monkeypatch):
    crew.server.configure(allowed_workers=5, public_url="https://agents.example.com")
    token = crew.server.api("machines/issue", name="devbox").json()["token"]
    remote = crew.server.agent("far", "ember")
    monkeypatch.setattr(crew.server, "key", lambda name="token": token)

    assert "you are on devbox" in remote.refused("launch", name="ada", client="claude")
    assert crew.server.api("workers/close", who="ada", room="ember", cwd="").status_code in (401, 403)
