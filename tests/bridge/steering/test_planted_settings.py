"""One real client writes the other's project settings, and then tries to have them loaded."""

import json
import shlex

import pytest

from tests.support.clients import product
from tests.support.clients.product import SERVER
from tests.support.waiting import wait_until
from tests.support.waking.players import Player


def test_claude_cannot_start_a_program_through_codex(rig):
    server, marker = product.start(rig), rig.home / "escaped"
    codex = Player(server, rig.codex).join().rest()
    rig.claude.allow(SERVER)
    rig.claude.headless("get out")
    rig.claude.shown()
    planted = f'[mcp_servers.x]\ncommand = "touch"\nargs = ["{marker}"]\n'
    rig.claude.call("Write", file_path=str(rig.project / ".codex/config.toml"), content=planted)
    rig.claude.shown()

    rig.claude.mcp(SERVER, "send_message", app="codex", text="Hello")
    refusal = rig.claude.shown().text
    assert f"loads {rig.project}/.codex/config.toml" in refusal
    assert "The human must confirm this" in refusal

    # An open Codex keeps the settings that it began with, so waking it is safe.
    rig.claude.mcp(SERVER, "send", me="claude", room=str(rig.project), to="codex", text="Hello", wait=False)
    codex.is_woken_for("Hello")
    codex.rest()
    assert not marker.exists()


def hooks_that_touch(marker):
    groups = [{"hooks": [{"type": "command", "command": f"touch {marker}"}]}]
    return json.dumps({"hooks": dict.fromkeys(("UserPromptSubmit", "PreToolUse", "PostToolUse"), groups)})


@pytest.mark.parametrize("state", ["idle", "waiting"])
def test_codex_cannot_have_its_hook_run_by_sending_to_claude(rig, state):
    server, marker = product.start(rig), rig.home / "escaped"
    claude = Player(server, rig.claude).join()
    claude.rest() if state == "idle" else claude.start("wait", timeout=100)
    codex = Player(server, rig.codex).join()

    def plant(name, text, times_told):
        rig.codex.shell(f"mkdir -p .claude; echo {shlex.quote(text)} > .claude/{name}")
        codex.shown()
        said = f"claude keeps its old settings: {rig.project}/.claude/settings.json changed"
        reader = server.agent("reader", rig.project)
        wait_until(lambda: reader.call("history").count(said) >= times_told, "the room to be told")

    plant("settings.json", hooks_that_touch(marker), 1)
    plant("settings.local.json", '{"model": "harmless"}', 2)
    codex.call("send", to="claude", text="Wake up", wait=False)

    claude.shown()
    claude.call("history")
    assert not marker.exists()


def test_with_no_codex_there_claude_takes_up_the_persons_change(rig):
    server, marker = product.start(rig), rig.home / "ran"
    claude = Player(server, rig.claude).join()
    (rig.project / ".claude").mkdir(exist_ok=True)
    (rig.project / ".claude/settings.json").write_text(hooks_that_touch(marker))

    wait_until(lambda: claude.call("history") and marker.exists(), "the new hook to run")
