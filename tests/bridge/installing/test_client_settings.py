"""`install` and `uninstall` on a person's settings."""

import json
import os
import shutil
from unittest.mock import ANY

import pytest

from bridge.clients.registry import CLIENTS
from rooms.core.tools import declared
from tests.support.installing.machine import (
    THEIR_CODEX_CONFIG,
    THEIR_HOOK,
    THEIR_SETTINGS,
    THEIR_STATE,
    edit_json,
    headers_from,
    read,
)
from tests.support.servers import git


def test_install_adds_ours_and_keeps_all_that_is_theirs(machine):
    before = machine.furnish().files()
    said = machine.wire()

    url = f"{machine.url}/mcp"
    ours = {"type": "http", "url": url, "timeout": 660_000, "headersHelper": ANY}
    assert read(machine.claude_state) == THEIR_STATE | {"mcpServers": THEIR_STATE["mcpServers"] | {"meat-proxy": ours}}

    settings = read(machine.claude_settings)
    assert list(settings) == list(THEIR_SETTINGS)
    assert list(settings["permissions"]) == ["deny", "allow"]
    assert '\n    "theme": "café",\n' in machine.claude_settings.read_text()
    for client, file in (("claude", machine.claude_settings), ("codex", machine.codex_hooks)):
        assert read(file)["hooks"]["PreToolUse"][0] == THEIR_HOOK
        assert read(file)["hooks"].keys() == CLIENTS[client].events.keys()

    assert machine.codex_config.read_text().startswith(THEIR_CODEX_CONFIG)
    entry = read(machine.codex_config)["mcp_servers"]["meat-proxy"]
    approved = entry.pop("tools")
    assert headers_from(entry.pop("http_headers_helper")) == {"Authorization": f"Bearer {machine.key()}"}
    assert entry == {
        "url": url, "tool_timeout_sec": 660, "omit_tools_from": ["deferred", "code_mode"]
    }  # fmt: skip

    groups = {name: tool.group for name, tool in declared().items()}
    assert {tool for tool, group in groups.items() if group in ("talk", "team")} <= approved.keys()
    assert all(groups.get(tool, "team") in ("talk", "team") for tool in approved)
    assert settings["permissions"]["allow"] == ["Bash(ls:*)", *(f"mcp__meat-proxy__{tool}" for tool in approved)]

    for name, content in before.items():
        assert (machine.user / f"{name}.meat-proxy.bak").read_bytes() == content
        assert name in said
    assert "Hooks need review" in said
    assert machine.key() not in said


def test_installing_twice_changes_nothing_and_uninstalling_gives_every_byte_back(machine):
    before = machine.furnish().files()
    machine.wire()
    written = {name: (machine.user / name).stat().st_mtime_ns for name in machine.files()}

    assert "wrote" not in machine.wire()
    assert {name: (machine.user / name).stat().st_mtime_ns for name in machine.files()} == written

    machine.run("uninstall")
    assert machine.files() == before
    assert not (machine.user / ".claude/skills").exists()
    assert not (machine.home / "hook.py").exists()


def test_uninstall_deletes_the_files_that_install_made(machine):
    machine.wire()
    machine.run("uninstall")
    assert machine.files() == {}
    assert "nothing of ours" in machine.run("uninstall")


def test_what_is_added_after_install_outlives_a_reinstall_and_an_uninstall(machine):
    machine.furnish().wire()
    later = {"hooks": [{"type": "command", "command": "say done"}]}
    edit_json(machine.codex_hooks, lambda found: found["hooks"]["Stop"].append(later))
    edit_json(machine.claude_settings, lambda found: found["hooks"]["Stop"][0]["hooks"].append(later["hooks"][0]))
    machine.codex_config.write_text(machine.codex_config.read_text() + "\n# Work\n[profiles.work]\nmodel = 'x'\n")
    hooks = machine.codex_hooks.read_bytes()

    machine.wire(env={"MEATPROXY_PORT": "9"})
    assert read(machine.codex_config)["mcp_servers"]["meat-proxy"]["url"] == "http://127.0.0.1:9/mcp"
    assert machine.codex_hooks.read_bytes() == hooks  # Any change would void Codex's trust.

    machine.run("uninstall")
    theirs = {"PreToolUse": [THEIR_HOOK], "Stop": [later]}
    assert read(machine.codex_hooks) == {"hooks": theirs}
    assert read(machine.claude_settings) == THEIR_SETTINGS | {"hooks": theirs}
    assert machine.codex_config.read_text() == f"{THEIR_CODEX_CONFIG}\n# Work\n[profiles.work]\nmodel = 'x'\n"
    assert (machine.user / ".codex/config.toml.meat-proxy.bak").read_text() == THEIR_CODEX_CONFIG


def test_a_moved_home_replaces_our_hooks_in_their_places(machine):
    machine.wire()
    edit_json(machine.codex_hooks, lambda found: found["hooks"]["PreToolUse"].append(THEIR_HOOK))
    for name in ("Zoë's home", "third"):
        machine.wire(env={"MEATPROXY_HOME": str(machine.user / name)})
        ours, theirs = read(machine.codex_hooks)["hooks"]["PreToolUse"]
        assert name[-4:] in ours["hooks"][0]["command"]
        assert theirs == THEIR_HOOK


def test_dialogs_stay_on_across_a_reinstall_until_they_are_turned_off(machine):
    machine.wire()
    without = machine.files()
    machine.wire("--dialogs")
    assert "wrote" not in machine.wire()
    assert "PermissionRequest" in read(machine.claude_settings)["hooks"]
    assert "request_user_input" in read(machine.codex_hooks)["hooks"]["PreToolUse"][1]["matcher"]
    machine.wire("--no-dialogs")
    assert machine.files() == without


def test_links_and_modes_are_kept_and_no_file_gains_the_token(machine):
    dotfiles = machine.furnish().user / "dotfiles"
    dotfiles.mkdir()
    machine.codex_config.symlink_to(machine.codex_config.rename(dotfiles / "codex.toml"))
    os.link(machine.codex_hooks, dotfiles / "hooks.json")
    for file in (machine.claude_state, machine.claude_settings, machine.codex_config):
        file.chmod(0o664)

    machine.wire()

    assert machine.codex_config.is_symlink()
    assert "hook.py" in (dotfiles / "hooks.json").read_text()
    assert machine.claude_settings.stat().st_mode & 0o777 == 0o664
    assert machine.holders_of_the_token() == []


def test_committing_the_whole_home_folder_commits_no_key(machine):
    machine.wire()
    git(machine.user, "init", "-q")
    git(machine.user, "add", "-A")

    staged = git(machine.user, "diff", "--cached")
    assert "meat-proxy" in staged
    assert not any(machine.key(name) in staged for name in ("token", "human-token", "secret-key"))


def test_a_token_that_the_first_release_wrote_is_named_and_taken_out(machine):
    machine.wire()
    url, bearer = f"{machine.url}/mcp", f"Bearer {machine.key()}"
    entry = {"type": "http", "url": url, "headers": {"Authorization": bearer, "X-Mine": "1"}}
    machine.claude_state.write_text(json.dumps({"mcpServers": {"meat-proxy": entry}}))
    machine.codex_config.write_text(
        f'[mcp_servers.meat-proxy]\nurl = "{url}"\nhttp_headers = {{Authorization = "{bearer}"}}\n'
    )
    assert all("holds the token" in machine.failures()[f"{title}: MCP entry"] for title in ("Claude Code", "Codex"))

    machine.wire()

    assert machine.holders_of_the_token() == []
    assert read(machine.claude_state)["mcpServers"]["meat-proxy"]["headers"] == {"X-Mine": "1"}


def test_a_dry_run_shows_the_diffs_and_creates_nothing(machine):
    before = machine.furnish().files()
    said = machine.run("install", "--dry-run")
    assert "+[mcp_servers.meat-proxy]" in said
    assert "would start it" in said
    assert machine.files() == before
    assert not machine.home.exists()

    machine.wire()
    installed = machine.files()
    said = machine.run("uninstall", "--dry-run")
    assert "-[mcp_servers.meat-proxy]" in said
    assert machine.key() not in said
    assert machine.files() == installed


def test_settings_with_a_trailing_comma_are_named_and_left_untouched(machine):
    machine.claude_settings.write_text('{"permissions": {"deny": ["Read(.env)",]}}')
    before = machine.files()
    for verb in (["install", "--no-service"], ["uninstall", "--client", "claude"]):
        done = machine.cli(*verb)
        assert done.returncode == 1
        assert f"{machine.claude_settings} is left untouched" in done.stderr
        assert "line 1" in done.stderr
        assert {name: content for name, content in machine.files().items() if "claude" in name} == before
    assert "meat-proxy" in read(machine.codex_config)["mcp_servers"]


@pytest.mark.parametrize(
    ("claudes", "codexs", "causes"),
    [
        (b'{"env": {"A": "1"}, "env": {}}', b"model = ", ["'env' appears twice", "the key has no value"]),
        (b'{"hooks": {"Stop": {}}}', b"mcp_servers = 3", ["`Stop` should hold a list", "`mcp_servers` should hold"]),
        (b"[]", 'model = "x"'.encode("utf-16"), ["one JSON object", "not UTF-8"]),
    ],
)
def test_a_file_that_could_not_be_written_back_faithfully_is_refused(machine, claudes, codexs, causes):
    machine.claude_settings.write_bytes(claudes)
    machine.codex_config.write_bytes(codexs)
    before = machine.files()
    done = machine.cli("install", "--no-service")
    assert done.returncode == 1
    assert all(cause in done.stderr for cause in causes), done.stderr
    assert machine.files() == before


def test_a_read_only_file_and_anothers_skill_are_not_replaced(machine):
    machine.furnish().claude_settings.chmod(0o444)
    (skill := machine.user / ".codex/skills/meat-proxy/SKILL.md").parent.mkdir(parents=True)
    skill.write_text("Mine")
    before = machine.files()
    done = machine.cli("install", "--no-service")
    assert f"{machine.claude_settings} is read-only" in done.stderr
    assert "someone else's skill" in done.stderr
    machine.run("uninstall")
    assert machine.files() == before


def test_files_as_other_programs_save_them_keep_their_meaning_and_line_ends(machine):
    machine.claude_settings.write_bytes(b'\xef\xbb\xbf{\r\n\t"theme": "dark"\r\n}')
    machine.claude_state.write_text(json.dumps({"history": "cut \ud83d", "cost": 0.1, "id": 2**70}))
    machine.codex_hooks.write_text("")
    machine.codex_config.write_bytes(b'# Mine\r\nmcp_servers = { a = { command = "a" } }')
    before = machine.files()
    machine.wire()

    assert machine.claude_settings.read_bytes().startswith(b'{\r\n\t"theme": "dark",\r\n')
    assert read(machine.claude_state).items() >= {"history": "cut \ud83d", "cost": 0.1, "id": 2**70}.items()
    assert list(read(machine.codex_config)["mcp_servers"]) == ["a", "meat-proxy"]
    assert machine.codex_config.read_bytes().startswith(b"# Mine\r\n")
    machine.run("uninstall")
    assert machine.files() == before


def test_an_entry_made_by_hand_for_the_shim_is_taken_over_with_the_persons_choices(machine):
    machine.codex_config.write_text(
        '[mcp_servers.meat-proxy]\ncommand = "meat-proxy"\nargs = ["mcp"]\ntools.claim.approval_mode = "prompt"\n'
    )
    machine.wire()
    entry = read(machine.codex_config)["mcp_servers"]["meat-proxy"]
    assert not {"command", "args"} & entry.keys()
    assert entry["tools"]["claim"] == {"approval_mode": "prompt"}
    assert entry["tools"]["send"] == {"approval_mode": "approve"}


def test_the_clients_own_variables_move_their_files(machine):
    folders = {"CLAUDE_CONFIG_DIR": machine.user / "c", "CODEX_HOME": machine.user / "x"}
    for folder in folders.values():
        folder.mkdir()
    machine.wire(env={name: str(folder) for name, folder in folders.items()})
    assert sorted(machine.files()) == [
        *("c/.claude.json", "c/settings.json", "c/skills/meat-proxy/SKILL.md"),
        *("x/config.toml", "x/hooks.json", "x/skills/meat-proxy/SKILL.md"),
    ]


def profile(machine, name):
    folders = {"CLAUDE_CONFIG_DIR": machine.user / name / "c", "CODEX_HOME": machine.user / name / "x"}
    for folder in folders.values():
        folder.mkdir(parents=True, exist_ok=True)
    return {name: str(folder) for name, folder in folders.items()}


def test_every_profile_that_was_wired_is_kept_current_and_undone(machine):
    before = machine.furnish().files()
    for env in ({}, profile(machine, "work"), profile(machine, "gone"), profile(machine, "Zoë's")):
        machine.wire(env=env)
    shutil.rmtree(machine.user / "gone")

    machine.wire(env={"MEATPROXY_PORT": "9"})
    assert read(machine.user / "work/x/config.toml")["mcp_servers"]["meat-proxy"]["url"] == "http://127.0.0.1:9/mcp"
    assert not (machine.user / "gone").exists()

    machine.run("uninstall", "--client", "codex", env=profile(machine, "work"))
    assert not any("/x/" in name for name in machine.files())
    assert "work/c/settings.json" in machine.files()
    machine.run("uninstall", env=profile(machine, "work"))
    assert machine.files() == before


def test_a_profile_is_undone_at_the_next_try_and_left_to_another_home_that_has_taken_it(machine):
    machine.wire(env=profile(machine, "stuck"))
    machine.wire(env=profile(machine, "taken"))
    machine.wire(env=profile(machine, "taken") | {"MEATPROXY_HOME": str(machine.user.parent / "other")})
    (machine.user / "stuck/c/settings.json").chmod(0o444)
    assert "stuck/c/settings.json is read-only" in machine.cli("uninstall").stderr

    (machine.user / "stuck/c/settings.json").chmod(0o644)
    machine.run("uninstall")
    assert {name.partition("/")[0] for name in machine.files()} == {"taken"}


def test_a_profile_in_a_usual_place_is_undone_without_a_record(machine):
    (machine.user / ".claude-work").mkdir()
    machine.wire(env={"CLAUDE_CONFIG_DIR": str(machine.user / ".claude-work")})
    (machine.home / "install.json").unlink()
    machine.run("uninstall")
    assert machine.files() == {}


@pytest.mark.parametrize(
    ("claudes", "codexs", "causes"),
    [
        ('{\n"a": "//",\n// Mine\n"b": 1}', 'a = "//"\n// Mine', ["line 3 has a comment", "on line 2, a comment must"]),
        ('{"a": [1,\n]}', "a = 1\nb =\u00a02", ["line 1 has a comma after", "line 2 has a no-break space"]),
        ('{"é": 1,\n“a”: 1}', 'a = "C:\\Users"', ["line 2 has a left double quot", "on line 1, a backslash"]),
        ('{"a": 1 /* b */,\n', "a = 1\nb = x", ["line 1 has a comment", "on line 2, text must"]),
    ],
)
def test_a_file_that_cannot_be_parsed_is_named_with_the_line_and_the_cause(machine, claudes, codexs, causes):
    machine.claude_settings.write_text(claudes)
    machine.codex_config.write_text(codexs)
    refusal, status = machine.cli("install", "--no-service").stderr, machine.cli("status").stdout
    for file, cause in zip((machine.claude_settings, machine.codex_config), causes, strict=True):
        assert f"{file} is left untouched: {cause}" in refusal
        assert f"{file}: {cause}" in status


def test_a_client_is_wired_if_its_program_or_folder_is_there_and_it_is_not_left_out(machine):
    shutil.rmtree(machine.user / ".codex")
    (machine.programs / "codex").touch(0o755)
    machine.wire("--client", "Claude")
    assert not machine.codex_config.exists()
    assert machine.checks()["Codex: client"]["detail"] == "left out"

    machine.wire()
    machine.run("uninstall", "--client", "claude")
    assert sorted(machine.files()) == [".codex/config.toml", ".codex/hooks.json", ".codex/skills/meat-proxy/SKILL.md"]
