"""The real Claude Code and Codex as launched workers, with scripted models."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.board.browser import browser, open_board  # noqa: F401
from tests.support.clients import product
from tests.support.clients.terminal import Terminal
from tests.support.launching.crew import Crew, sockets, tmux
from tests.support.servers import MEAT_PROXY, git, new_repository
from tests.support.waiting import wait_until

ODD_PROMPT = "--version $(touch planted) `touch planted`;"


@pytest.fixture
def team(rig):
    """The person's own settings: Claude may edit and run git, and Codex has its default sandbox."""
    rig.claude.settings.write_text(
        json.dumps({"permissions": {"defaultMode": "acceptEdits", "allow": ["Bash(git *)"]}})
    )
    rig.run("git", "config", "--global", "user.name", "Test")
    rig.run("git", "config", "--global", "user.email", "test@example.invalid")
    rig.run("git", "commit", "-qm", "Start", "--allow-empty")
    server = product.start(rig)
    rig.codex.start_daemon()
    yield Crew(server, rig.project, None)
    for socket in sockets():
        for session in tmux(socket, "list-sessions", "-F", "#S").stdout.split():
            print(session, tmux(socket, "capture-pane", "-p", "-t", session).stdout.rstrip())
        tmux(socket, "kill-server")


def sees(client, *texts):
    shown = client.shown().text
    assert all(text in shown for text in texts), shown


def act(client, action, task, **arguments):
    client.mcp(product.SERVER, "task_update", task=task, action=action, **arguments)


def test_two_workers_do_two_tasks_and_are_closed_with_no_work_lost(rig, team, open_board):  # noqa: F811
    def human(*arguments):
        return rig.run(*MEAT_PROXY, *arguments)

    claude, codex, worktrees = rig.claude, rig.codex, rig.home / "project.worktrees"
    human("task", "add", "Write the limit", "--brief", "Put LIMIT in api.py")
    human("task", "add", "Write the notes", "--brief", "Describe it in notes.md")
    human("launch", "ada", "--client", "claude", "--task", "1")
    human("launch", "bob", "--client", "codex", "--task", "T2")

    sees(claude, 'launched as "ada"', "Task T1 is yours")
    sees(codex, 'launched as "bob"', "Task T2 is yours")
    assert {name: entry["checkout"] for name, entry in team.members().items()} == {
        name: str(worktrees / name) for name in ("ada", "bob")
    }
    team.server.kill()
    team.server.start()
    act(claude, "take", 1)
    act(codex, "take", 2)
    sees(claude, "Put LIMIT in api.py")
    claude.call("Write", file_path=str(worktrees / "ada/api.py"), content="import os\nLIMIT = 5\n")
    sees(codex, "Describe it in notes.md")
    codex.shell("echo 'At most 100' > notes.md && git add notes.md && git commit -m Notes; touch draft.md")
    sees(claude, "api.py")
    act(claude, "submit", 1)
    sees(codex, "1 file changed")
    act(codex, "submit", 2)
    for client in (claude, codex):
        sees(client, "Submitted")
        client.say("Submitted.")

    assert "+LIMIT = 5" in human("changes", "T1")
    assert all(text in human("changes", "bob") for text in ("+At most 100", "draft.md"))
    page = open_board(team.server.sign_in_link(), "/changes/?room=project&of=T1")
    page.get_by_role("button", name="Comment on added line 2", exact=True).click()
    page.keyboard.type("Make it 100")
    page.get_by_role("button", name="Return").click()

    claude.shown()
    claude.mcp(product.SERVER, "wait", timeout=0)
    sees(claude, "api.py:2", "Make it 100")
    claude.edit(worktrees / "ada/api.py", "LIMIT = 5", "LIMIT = 100")
    sees(claude, "api.py")
    claude.shell("git add api.py && git commit -m Limit")
    sees(claude, "1 file changed")
    act(claude, "submit", 1)
    sees(claude, "Submitted")
    claude.say("Submitted again.")
    page.get_by_role("button", name="Accept").click()
    expect(page.locator("#merge-command")).to_contain_text("merge meat-proxy/ada")
    human("task", "accept", "T2")

    assert "1 commit that no other branch has" in team.close("ada")
    assert "files of its own: draft.md" in team.close("bob")
    assert (team.members(), team.terminals(), team.needs()) == ({}, [], [])
    rig.run("git", "merge", "--no-edit", "meat-proxy/ada", "meat-proxy/bob")
    assert "Removed" in team.close("ada")
    assert "draft.md" in team.close("bob")
    assert [(rig.project / name).read_text() for name in ("api.py", "notes.md")] == [
        "import os\nLIMIT = 100\n",
        "At most 100\n",
    ]
    assert [path.name for path in worktrees.iterdir()] == ["bob"]


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_worker_waits_at_the_trust_dialog_gets_its_prompt_as_text_and_is_resumed(rig, team, name):
    client, team.repository = getattr(rig, name), new_repository(rig.home / "untrusted")

    assert team.cli("launch", "ada", "--client", name, "--prompt", ODD_PROMPT).returncode == 0

    [need] = wait_until(team.needs, "the dialog to be a need")
    assert need["text"].startswith('ada is waiting at the dialog "Trust this ')
    assert "untrusted" not in rig.codex.config.read_text()
    assert (
        not json.loads(rig.claude.config.read_text())["projects"]
        .get(str(team.repository), {})
        .get("hasTrustDialogAccepted")
    )
    person = Terminal(rig, *MEAT_PROXY, "attach", "ada@untrusted")
    person.wait_for("Trust this ")
    if name == "claude":
        person.press("Down")
        person.wait_for("❯ Yes")  # noqa: RUF001
    person.press("Enter")

    sees(client, ODD_PROMPT, 'launched as "ada"')
    first = team.members()["ada"]
    assert team.needs() == []
    assert git(first["checkout"], "status", "--porcelain") == ""
    client.shell("git commit --allow-empty -m Work")
    sees(client, "] Work")
    assert "Kept" in team.close("ada")  # In the middle of its turn.

    assert team.cli("launch", "ada", "--client", name, "--prompt", "update").stdout.startswith("Resumed")

    resumed = client.shown()
    assert "update" in resumed.text
    assert json.dumps(ODD_PROMPT)[1:-1] in json.dumps(resumed.body)
    assert team.members()["ada"]["session_id"] == first["session_id"]
