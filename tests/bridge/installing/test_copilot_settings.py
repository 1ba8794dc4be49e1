"""Wiring Copilot CLI."""

import json
import subprocess

import pytest

from bridge.installing.settings_files.formats import COMMENTED_JSON
from tests.support.installing.machine import read

SERVERS = '// Mine\n{\n\t"mcpServers": {\n\t\t"café": {"command": "brew"} /* for now */\n\t}\n}'
SETTINGS = '{"experimental": false} // It surprised me\n'


@pytest.fixture
def folder(machine):
    (folder := machine.user / ".copilot").mkdir()
    (folder / "mcp-config.json").write_text(SERVERS)
    (folder / "settings.json").write_text(SETTINGS)
    return folder


def failures(machine):
    found = machine.failures(cwd=machine.user)
    return {name.removeprefix("Copilot CLI: ") for name in found if name.startswith("Copilot")}


def test_a_plain_install_wires_it_and_only_offers_waking(machine, folder):
    assert "--waking --client copilot" in machine.wire()

    servers = (folder / "mcp-config.json").read_text()
    assert (set(COMMENTED_JSON.parse(servers)["mcpServers"]), "for now" in servers) == ({"café", "meat-proxy"}, True)
    assert (folder / "skills/meat-proxy/SKILL.md").exists()
    assert ((folder / "settings.json").read_text(), machine.holders_of_the_token()) == (SETTINGS, [])
    note = machine.checks()["Copilot CLI: settings for waking"]
    assert (note["state"], "experimental" in note["detail"], failures(machine)) == ("note", True, set())


@pytest.mark.parametrize(
    "saved", [SERVERS.encode(), b"\xef\xbb\xbf" + SERVERS.replace("\n", "\r\n").encode(), b'{"mcpServers": {}}', None]
)
def test_it_is_undone_exactly(machine, folder, saved):
    (folder / "mcp-config.json").write_bytes(saved) if saved else (folder / "mcp-config.json").unlink()
    before = machine.files()

    machine.wire("--waking")
    machine.wire()

    assert COMMENTED_JSON.parse((folder / "settings.json").read_text())["experimental"] is True
    assert (folder / "extensions/meat-proxy/extension.mjs").exists()
    machine.run("uninstall")
    assert machine.files() == before


@pytest.mark.parametrize(
    "entry", ['{"type": "http", "url": "http://127.0.0.1:8765/mcp"}', '{"command": "meat-proxy", "args": ["mcp"],}']
)
def test_an_entry_made_by_hand_gives_way_and_comes_back(machine, folder, entry):
    (servers := folder / "mcp-config.json").write_text(f'{{"mcpServers": {{\n  "meat-proxy": {entry} // Mine\n}}}}')
    before = machine.files()

    machine.wire()

    installed = COMMENTED_JSON.parse(servers.read_text())["mcpServers"]["meat-proxy"]
    assert ("url" in installed, installed["args"][-2:]) == (False, ["--runtime", "copilot"])
    for _ in range(2):
        machine.run("uninstall")
        assert machine.files() == before


def test_no_hook_fails_when_its_program_is_broken(machine, folder):
    """Copilot denies a tool whose hook exits with anything but 0."""
    machine.wire()
    [program] = machine.user.rglob("hook.py")
    program.write_text("raise SystemExit(2)")
    for [handler] in read(folder / "hooks/meat-proxy.json")["hooks"].values():
        done = subprocess.run(["bash", "-c", handler["command"]], input=b"{}", capture_output=True)
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_status_names_each_setting_that_defeats_the_install(machine, folder):
    machine.wire()
    off = {"disableAllHooks": True, "disabledMcpServers": ["meat-proxy"], "disabledSkills": ["meat-proxy"]}
    (folder / "settings.json").write_text(json.dumps(off))
    (servers := folder / "mcp-config.json").write_text(servers.read_text().replace('"*"', '"send"'))
    (hooks := folder / "hooks/meat-proxy.json").write_text(f"// A note\n{hooks.read_text()}")

    assert failures(machine) == {"hooks enabled", "tools enabled", "skill enabled", "tools allowed", "hooks"}
