"""Wiring Gemini CLI, and the offer of the settings that waking needs."""

import json
import tomllib

import pexpect
import pytest

from bridge.clients.registry import CLIENTS
from bridge.installing.settings_files.formats import COMMENTED_JSON
from tests.support.clients.plugin import CLIENTS as PINNED_IN
from tests.support.installing.machine import read
from tests.support.servers import MEAT_PROXY
from tests.support.waiting import PATIENCE

THEIRS = """\
// Mine
{
\t"ui": {"theme": "café"}, /* for now */
\t"experimental": {
\t\t"modelSteering": false // It surprised me
\t}
}"""


@pytest.fixture
def settings(machine):
    (machine.user / ".gemini").mkdir()
    (file := machine.user / ".gemini/settings.json").write_text(THEIRS)
    return file


def is_waking_on(file):
    found = COMMENTED_JSON.parse(file.read_text(encoding="utf-8-sig"))
    return (found["experimental"]["modelSteering"], "inject" in str(found.get("tools"))) == (True, True)


def approved(machine):
    rules = (tomllib.loads(file.read_text())["rule"] for file in (machine.user / ".gemini/policies").iterdir())
    return [rule["toolName"] for some in rules for rule in some]


def gemini_failures(machine, **options):
    return {name: why for name, why in machine.failures(**options).items() if name.startswith("Gemini")}


def test_a_plain_install_approves_what_claude_has_and_only_offers_waking(machine, settings):
    before = machine.files()

    assert "--waking --client gemini" in machine.wire()

    claudes = [rule.replace("__", "_") for rule in read(machine.claude_settings)["permissions"]["allow"]]
    assert (approved(machine), settings.read_text(), machine.holders_of_the_token()) == ([claudes], THEIRS, [])
    note = machine.checks()["Gemini CLI: settings for waking"]
    assert (note["state"], "modelSteering" in note["detail"], "--waking" in note["fix"]) == ("note", True, True)
    machine.run("uninstall")
    assert machine.files() == before
    assert [each.name for each in settings.parent.iterdir()] == ["settings.json"]


@pytest.mark.parametrize("saved", [THEIRS.encode(), b"\xef\xbb\xbf" + THEIRS.replace("\n", "\r\n").encode(), None])
def test_the_settings_for_waking_are_kept_by_a_later_install_and_undone_exactly(machine, settings, saved):
    settings.write_bytes(saved) if saved else settings.unlink()
    before = machine.files()

    machine.wire("--waking")
    machine.wire()

    assert is_waking_on(settings)
    assert "run_shell_command" in approved(machine)
    machine.run("uninstall")
    assert machine.files() == before


def test_what_the_person_wrote_meanwhile_stays_when_waking_is_taken_out(machine, settings):
    machine.wire("--waking")
    settings.write_text(settings.read_text().replace("/* for now */", '"a": 1, // New'))

    machine.wire("--no-waking")

    assert settings.read_text() == THEIRS.replace("/* for now */", '"a": 1, // New')
    assert "run_shell_command" not in approved(machine)


def test_settings_that_the_person_made_themselves_are_used_and_left(machine, settings):
    own = {"experimental": {"modelSteering": True}, "tools": {"shell": {"backgroundCompletionBehavior": "inject"}}}
    machine.wire()
    settings.write_text(json.dumps(own))
    assert "Gemini CLI: waiter" in gemini_failures(machine)

    machine.wire()

    assert "run_shell_command" in approved(machine)
    machine.run("uninstall")
    assert settings.read_text() == json.dumps(own)


@pytest.mark.parametrize(("answer", "is_on"), [("y", True), ("", False)])
def test_at_a_terminal_it_asks_once(machine, settings, answer, is_on):
    def install():
        command, *arguments = *MEAT_PROXY, "install", "--no-service", "--client", "gemini"
        return pexpect.spawn(command, arguments, env=machine.env, timeout=PATIENCE)

    with install() as first:
        first.expect_exact("[y/N]")
        first.sendline(answer)
        first.expect(pexpect.EOF)
    with install() as second:
        assert b"[y/N]" not in second.read()
    assert is_waking_on(settings) == is_on


def test_a_broken_settings_file_is_named_and_keeps_only_waking_from_being_set(machine, settings):
    settings.write_text("{\n// Fine\n'ui': 1}")
    machine.wire()
    assert "line 3 has single quotes" in gemini_failures(machine)["Gemini CLI: settings"]
    assert machine.cli("install", "--no-service", "--waking").returncode == 1
    machine.run("uninstall")


def test_status_names_each_setting_that_defeats_the_install(machine, settings):
    machine.wire()
    assert gemini_failures(machine) == {}
    off = {"hooksConfig": {"enabled": False}, "mcp": {"excluded": ["meat-proxy"]}}
    settings.write_text(json.dumps(off | {"tools": {"truncateToolOutputThreshold": 4000, "exclude": ["mcp_*"]}}))
    (settings.parent / "extensions/extension-enablement.json").write_text('{"meat-proxy": {"overrides": ["!/*"]}}')
    (settings.parent / "policies/meat-proxy.toml").unlink()

    assert {name.removeprefix("Gemini CLI: ") for name in gemini_failures(machine, cwd=machine.user)} == {
        *("hooks enabled", "tools enabled", "tools allowed", "whole results", "extension enabled", "pre-approved tools")
    }


def test_status_says_that_a_trusted_entry_made_by_hand_approves_every_tool(machine, settings):
    settings.write_text('{"mcpServers": {"meat-proxy": {"command": "meat-proxy", "args": ["mcp"], "trust": true}}}')
    machine.wire()
    assert "run unasked" in machine.checks()["Gemini CLI: second entry"]["detail"]


def test_a_moved_home_is_wired_and_undone_from_any_shell(machine, settings):
    (elsewhere := machine.user / "work").mkdir()
    before = machine.files()
    machine.wire("--client", "gemini", "--waking", env={"GEMINI_CLI_HOME": str(elsewhere)})
    assert (is_waking_on(elsewhere / ".gemini/settings.json"), settings.read_text()) == (True, THEIRS)
    machine.run("uninstall")
    assert machine.files() == before


@pytest.mark.parametrize(
    ("name", "script", "state", "detail"),
    [
        ("gemini", "echo 0.72.0", "ok", "0.72.0"),
        ("gemini", "echo v99.1.0-rc.1", "note", "99.1.0-rc.1;"),
        ("opencode", "echo 2.0.0", "note", "2.0.0;"),
        ("copilot", "echo 'GitHub Copilot CLI 1.0.102.'", "ok", "1.0.102"),
        ("copilot", "echo 'GitHub Copilot CLI 1.1.0-3.'", "note", "1.1.0-3;"),
        ("gemini", "printf '\\377'; exit 3", "note", "unknown"),
    ],
)
def test_a_client_is_found_by_its_program_and_an_untested_version_is_only_noted(machine, name, script, state, detail):
    (program := machine.programs / name).write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    machine.wire()
    check = machine.checks()[f"{CLIENTS[name].title}: version"]
    assert (check["state"], check["detail"].startswith(detail)) == (state, True)


def test_each_tested_version_is_the_pinned_one():
    pinned = read(PINNED_IN / "package.json")["dependencies"]
    for name, client in CLIENTS.items():
        assert [version for package, version in pinned.items() if name in package] == [client.tested_version]
