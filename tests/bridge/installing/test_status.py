import pytest

from tests.support.installing.machine import edit_json, read
from tests.support.isolation import need
from tests.support.servers import new_repository


@pytest.fixture
def installed(machine):
    machine.run("install")
    return machine


def test_a_good_install_passes_and_shows_when_each_hook_fired(installed):
    installed.chat("claude", installed.user).hook("SessionStart", source="startup")
    done = installed.cli("status", env={"MEATPROXY_EXEC": "/bin/sh"})
    assert done.returncode == 0, done.stdout
    assert "Nothing is wrong" in done.stdout
    assert installed.key() not in done.stdout

    checks = installed.checks(env={"MEATPROXY_EXEC": "/bin/sh"})
    assert checks["Claude Code: hooks fired"]["detail"].startswith("SessionStart ")
    assert "s ago, UserPromptSubmit not yet" in checks["Claude Code: hooks fired"]["detail"]
    assert checks["Codex: hooks fired"]["detail"] == "never"
    assert checks["Windows for secrets and drafts: exec"]["state"] == "ok"
    assert checks["Windows for secrets and drafts: tmux"]["detail"] == "tmux is not installed"


def test_each_fault_is_named_and_its_fix_cures_it(installed):
    installed.codex_config.write_text(installed.codex_config.read_text().replace("/mcp", "/stale"))
    edit_json(installed.claude_settings, lambda found: found["hooks"].pop("Stop"))
    edit_json(installed.claude_settings, lambda found: found.pop("permissions"))
    (installed.user / ".codex/skills/meat-proxy/SKILL.md").unlink()
    (installed.home / "hook.py").unlink()
    (installed.home / "config.toml").write_text(f"port = {installed.port}\nmax_turns = 30\n")
    expected = {
        "Server: version": "the settings changed after the server started",
        "Server: hook program": "missing",
        "Claude Code: pre-approved tools": "missing",
        "Claude Code: hooks": "out of date",
        "Codex: MCP entry": "out of date",
        "Codex: skill": "missing",
    }
    failures = installed.failures()
    assert failures.keys() == expected.keys()
    for name, cause in expected.items():
        assert cause in failures[name]
        assert "`meat-proxy install`" in failures[name]

    installed.run("install")
    assert installed.failures() == {}


def test_a_home_without_the_hooks_for_trouble_is_told_to_install_and_keeps_its_other_hooks(installed):
    current = {file: read(file) for file in (installed.claude_settings, installed.codex_hooks)}
    assert "PostModelRequest" not in current[installed.codex_hooks]["hooks"]
    edit_json(installed.claude_settings, lambda found: found["hooks"].pop("StopFailure"))
    for file in current:
        edit_json(file, lambda found: found["hooks"].pop("PermissionRequest"))

    failures = installed.failures()
    assert failures.keys() == {"Claude Code: hooks", "Codex: hooks"}
    assert all("out of date" in each and "`meat-proxy install`" in each for each in failures.values())

    installed.run("install")
    assert {file: read(file) for file in current} == current


def test_an_entry_where_claude_code_does_not_look_fails(machine):
    machine.wire()
    servers = read(machine.claude_state)["mcpServers"]
    machine.claude_state.write_text("{}")
    edit_json(machine.claude_settings, lambda found: found.update(mcpServers=servers))

    done = machine.cli("status")
    assert done.returncode == 1
    assert f"FAIL MCP entry           missing from {machine.claude_state}" in done.stdout
    assert f"there is one in {machine.claude_settings}, where Claude Code does not look" in done.stdout
    assert "Fix: Run `meat-proxy install`." in done.stdout


def test_settings_that_defeat_a_good_install_fail(machine):
    machine.wire()
    edit_json(machine.claude_settings, lambda found: found.update(disableAllHooks=True))
    edit_json(machine.claude_settings, lambda found: found["permissions"].update(deny=["mcp__meat-proxy"]))
    own_entry = {"/code/ember": {"mcpServers": {"meat-proxy": {"url": "http://127.0.0.1:1/mcp"}}}}
    edit_json(machine.claude_state, lambda found: found.update(projects=own_entry))
    machine.codex_config.write_text(machine.codex_config.read_text().replace("url =", "enabled = false\nurl ="))
    machine.codex_hooks.write_text("{,}")

    failures = machine.failures()
    assert "disableAllHooks" in failures["Claude Code: hooks enabled"]
    assert "denies mcp__meat-proxy" in failures["Claude Code: tools allowed"]
    assert "/code/ember" in failures["Claude Code: project entry"]
    assert "enabled = false" in failures["Codex: tools enabled"]
    assert f"{machine.codex_hooks}: line 1 has a comma" in failures["Codex: hooks"]


@pytest.mark.parametrize(
    ("name", "text", "check", "setting"),
    [
        (".claude/settings.json", '{"disableAllHooks": true}', "Claude Code: hooks enabled", "disableAllHooks"),
        (".claude/settings.local.json", '{"disableAllHooks": true}', "Claude Code: hooks enabled", "disableAllHooks"),
        (".claude/settings.json", '{"disabledMcpServers": ["meat-proxy"]}', "Claude Code: tools enabled", "disabledM"),
        (".claude/settings.json", '{"permissions": {"deny": ["mcp__*"]}}', "Claude Code: tools allowed", "mcp__*"),
        (".claude/settings.json", "{\n// Mine\n}", "Claude Code: settings", "line 2 has a comment"),
        (".claude/settings.json", '{\n"a": "é"}', "Claude Code: settings", "line 2 is not UTF-8"),
        (".codex/config.toml", "features.hooks = false", "Codex: hooks enabled", "hooks = false"),
        (".codex/config.toml", "mcp_servers.meat-proxy.enabled = false", "Codex: tools enabled", "enabled = false"),
        (".codex/config.toml", 'mcp_servers.meat-proxy.disabled_tools = ["wait"]', "Codex: tools allowed", "wait"),
    ],
)
def test_a_projects_setting_that_defeats_the_install_is_named_with_its_file(machine, ember, name, text, check, setting):
    machine.codex_config.write_text(f'projects."{ember}".trust_level = "trusted"\n')
    machine.wire()
    (ember / name).parent.mkdir()
    (ember / name).write_text(text, encoding="latin-1")

    failure = machine.failures(cwd=ember / "src")[check]

    assert str(ember / name) in failure
    assert setting in failure


def test_what_is_switched_off_in_one_project_is_only_a_note_in_another(machine, ember):
    machine.wire()
    off = {str(ember): {"disabledMcpServers": ["meat-proxy"]}}
    edit_json(machine.claude_state, lambda found: found.update(projects=off))
    other = new_repository(machine.user / "other")

    for cwd, state in ((ember, "fail"), (machine.user, "fail"), (other, "note")):
        check = machine.checks(cwd=cwd)["Claude Code: tools enabled"]
        assert check["state"] == state
        assert check["detail"] == f"{machine.claude_state} lists meat-proxy in disabledMcpServers for {ember}"


def test_every_wired_profile_is_checked(machine):
    (work := machine.user / "work").mkdir()
    machine.wire(env={"CLAUDE_CONFIG_DIR": str(work)})
    machine.wire()
    edit_json(work / "settings.json", lambda found: found.update(disableAllHooks=True))

    assert [name for name in machine.failures() if "Claude" in name] == [f"Claude Code in {work}: hooks enabled"]


def test_before_any_install_it_fails_and_creates_nothing(machine):
    assert {"Server: server", "Server: token", "Codex: hooks"} <= machine.failures().keys()
    assert not machine.home.exists()


def test_another_homes_server_on_the_port_is_not_taken_for_ours(machine, site):
    machine.port = site.port
    machine.wire()
    assert f"is not for {machine.home}" in machine.failures()["Server: server"]
    assert "a Meat Proxy with another home" in machine.cli("install").stderr


def test_a_hook_line_that_does_not_run_in_the_clients_shell_is_a_failure(installed):
    assert installed.checks()["Codex: hooks run"]["state"] == "ok"
    (shell := installed.programs / "sh").write_text("#!/bin/sh\necho 'no such syntax' >&2\n")
    shell.chmod(0o755)
    failures = installed.failures()
    assert list(failures) == ["Claude Code: hooks run"]
    assert "does not run the hook program (no such syntax)" in failures["Claude Code: hooks run"]


def test_a_shell_whose_start_up_file_prints_is_a_failure(installed):
    (installed.user / ".zshenv").write_text("echo Welcome back\n")
    assert "prints 'Welcome back' too" in installed.failures(env={"SHELL": need("zsh")})["Codex: hooks run"]
