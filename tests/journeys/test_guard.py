"""The real Claude Code and Codex, with scripted models."""

import pytest
from playwright.sync_api import expect

from tests.support.board.browser import browser, open_board  # noqa: F401
from tests.support.clients.product import SERVER, start
from tests.support.servers import git
from tests.support.waiting import wait_until


def test_each_client_is_denied_sed_and_a_hard_reset_and_a_failing_script_is_reported(rig):
    for name in ("claude", "codex"):
        (rig.project / f"{name}.txt").write_text("old\n")
        (rig.project / f"spoil-{name}.sh").write_text(f"echo spoiled >> {name}.txt; exit 1\n")
    git(rig.project, "add", "-A")
    git(rig.project, "commit", "-qm", "Start")
    start(rig)
    rig.claude.headless("work", "--allowedTools", "Bash")
    rig.codex.headless("work")
    for client in (rig.claude, rig.codex):
        client.shown()
        client.mcp(SERVER, "claim", me=client.name, room=str(rig.project), paths=[f"{client.name}.txt"])
        assert "Claimed" in client.shown().text
        client.shell(f"sed -i s/old/mine/ {client.name}.txt")
        client.shown()

    for client, holder in ((rig.claude, "codex"), (rig.codex, "claude")):
        client.shell(f"sed -i s/mine/theirs/ {holder}.txt")
        assert f"{holder}.txt is claimed by {holder}" in client.shown().text
        client.shell("git reset --hard")
        assert f"would discard another agent's uncommitted work in {holder}.txt" in client.shown().text
        client.shell(f"cat {holder}.txt")
        assert "mine" in client.shown().text
    assert [(rig.project / name).read_text() for name in ("claude.txt", "codex.txt")] == ["mine\n", "mine\n"]

    for client, holder in ((rig.codex, "claude"), (rig.claude, "codex")):
        client.shell(f"sh spoil-{holder}.sh")
        assert f"that call may have changed {holder}.txt" in client.shown().text
    rig.codex.shell("true")
    assert "claude may have changed codex.txt, which you have claimed" in rig.codex.shown().text


@pytest.mark.parametrize("mode", ["tui", "headless"])
def test_each_client_is_paused_in_the_middle_of_a_task_and_resumed(rig, open_board, mode):  # noqa: F811
    server, clients = start(rig), (rig.claude, rig.codex)
    getattr(rig.claude, mode)("work", "--allowedTools", "Bash")
    getattr(rig.codex, mode)("work")
    for client in clients:
        client.shown()
        client.mcp(SERVER, "claim", me=client.name, room=str(rig.project), paths=[f"{client.name}.txt"])
        assert "Claimed" in client.shown().text

    page = open_board(server.sign_in_link(), "/rooms/project/")
    page.locator("#pause-room summary").click()
    page.get_by_role("textbox", name="Reason").fill("wrong branch")
    page.keyboard.press("Enter")
    expect(page.locator(".paused")).to_be_visible()
    for client in clients:
        client.shell(f"touch {client.name}.txt")
        assert "the human has paused you (wrong branch)" in client.shown().text
        client.say("Stopping.")
    # A terminal's turn ends. A headless run is held, or it would exit and lose its claims.
    resting = "idle" if mode == "tui" else "listening"
    reader = server.agent("", rig.project)
    room = ("history", "--room", reader.room, "--json")
    wait_until(lambda: server.cli(*room).stdout.count(f'"state": "{resting}"') == 2, f"both {resting}")
    assert reader.attempt("who").count(", paused, ") == 2
    expect(page.locator("[data-presence=paused]")).to_have_count(2)
    expect(page.locator("#claims .item")).to_have_count(2)
    assert not list(rig.project.glob("*.txt"))

    page.get_by_label("Message on resuming").fill("use main")
    page.get_by_role("button", name="Resume").click()
    for client in clients:
        woken = client.shown().text
        assert "the human has resumed you" in woken
        client.mcp(SERVER, "wait", me=client.name, room=str(rig.project), timeout=0)
        assert "(human): use main" in woken + client.shown().text
        client.shell(f"touch {client.name}.txt")
        client.shown()
        assert (rig.project / f"{client.name}.txt").exists()
