"""Wiring OpenCode, and the installed plugin by itself, under Node."""

import json
import subprocess
from fnmatch import fnmatchcase

import pytest

from tests.support.clients.plugin import CLIENTS
from tests.support.installing.machine import read
from tests.support.waiting import PATIENCE

NODE = CLIENTS / "node_modules/.bin/node"
THEIRS = '// Mine\n{"theme": "café", /* for now */}\n'
# Calls hooks in turn, and prints their arguments as they are afterwards. An error that gets out fails it.
HOST = """
const { MeatProxy } = await import(`data:text/javascript,${encodeURIComponent(fs.readFileSync(process.argv[1]))}`)
const hooks = await MeatProxy({ client: {}, directory: "/" })
const calls = JSON.parse(process.argv[2])
for (const [name, ...given] of calls) await hooks[name](...given)
console.log(JSON.stringify(calls))
"""


@pytest.fixture
def folder(machine):
    (folder := machine.user / ".config/opencode").mkdir(parents=True)
    (folder / "opencode.json").write_text(THEIRS)
    return folder


@pytest.fixture
def plugin(machine, folder):
    if not NODE.exists():
        pytest.skip("Node is not installed: `make test` fetches it")
    machine.wire()

    def call(*calls):
        script = f'import fs from "node:fs"\n{HOST}'
        command = [NODE, "--input-type=module", "-e", script, folder / "plugins/meat-proxy.js", json.dumps(calls)]
        return json.loads(subprocess.check_output(command, timeout=PATIENCE))

    return call


def action(rules, tool):
    return [rule for tools, rule in rules.items() if fnmatchcase(tool, tools)][-1]


def test_install_touches_none_of_its_files_and_uninstall_leaves_nothing(machine, folder):
    before = machine.files()
    machine.wire()
    assert ((folder / "opencode.json").read_text(), machine.holders_of_the_token()) == (THEIRS, [])
    assert machine.checks()["OpenCode: skill"]["state"] == "ok"
    (folder / "plugins/meat-proxy.js").unlink()
    assert "meat-proxy install" in machine.checks()["OpenCode: plugin"]["fix"]
    machine.wire()
    machine.run("uninstall")
    assert (machine.files(), [each.name for each in folder.iterdir()]) == (before, ["opencode.json"])


def test_status_names_each_setting_that_is_in_the_way(machine, folder):
    machine.wire()
    settings = {"mcp": {"meat-proxy": {"enabled": False}}, "permission": {"meat-proxy_w*": "deny"}}
    (folder / "opencode.json").write_text(json.dumps(settings))
    checks = machine.checks()
    assert "enabled = false" in checks["OpenCode: tools enabled"]["detail"]
    assert "meat-proxy_wait" in checks["OpenCode: tools allowed"]["detail"]


@pytest.mark.parametrize("place", [".config/opencode", ".opencode", "added"])
def test_status_sees_tools_switched_off_in_any_folder_that_opencode_reads(machine, folder, place):
    machine.wire()
    (machine.user / place).mkdir(exist_ok=True)
    (machine.user / place / "opencode.jsonc").write_text('{"tools": {"meat-proxy_*": false,},}')
    failures = machine.failures(env={"OPENCODE_CONFIG_DIR": str(machine.user / "added")})
    assert "meat-proxy_wait" in failures["OpenCode: tools allowed"]


def test_npm_is_kept_from_holding_up_a_start_but_the_persons_own_settings_are_left(machine, folder):
    machine.wire()
    assert "fetch-retries=0" in (folder / ".npmrc").read_text()
    assert "OpenCode: first start" not in machine.checks()

    (folder / ".npmrc").write_text(theirs := "registry=http://127.0.0.1:4873\n")
    machine.wire()
    assert "fetch-retries=0" in machine.checks()["OpenCode: first start"]["fix"]
    machine.run("uninstall")
    assert (folder / ".npmrc").read_text() == theirs


def test_an_entry_made_by_hand_is_used_and_can_wait_as_long_as_ours(plugin):
    own = {"type": "local", "command": ["meat-proxy", "mcp"]}
    configs = plugin(*(["config", {"mcp": {"meat-proxy": entry}}] for entry in (own, own | {"timeout": 5})))
    assert [config["mcp"]["meat-proxy"] for _, config in configs] == [own | {"timeout": ms} for ms in (660_000, 5)]


def test_it_approves_what_claude_has_and_the_persons_own_rules_hold(machine, plugin):
    theirs = [{}, {"*": "allow"}, "ask", {"*": "deny"}, {"meat-proxy_send": "ask", "*_wait": "deny"}]
    configs = plugin(*(["config", {"permission": rules}] for rules in theirs))
    *usual, denying, own = (config["permission"] for _, config in configs)

    claudes = {
        rule.removeprefix("mcp__").replace("__", "_") for rule in read(machine.claude_settings)["permissions"]["allow"]
    }
    for rules in usual:
        assert {tool for tool, rule in rules.items() if rule == "allow"} - {"*"} == claudes
        assert {action(rules, f"meat-proxy_{tool}") for tool in ("send_message", "added_later")} == {"ask"}
    assert set(denying.values()) == {"deny"}
    assert [action(own, f"meat-proxy_{tool}") for tool in ("send", "wait", "claim")] == ["ask", "deny", "allow"]


@pytest.mark.parametrize("program", [None, "raise SystemExit(2)", "print('{')", "print('null')", "print('[1]')"])
def test_a_missing_or_broken_hook_program_stops_nothing(machine, plugin, program):
    hook = next(machine.user.rglob("hook.py"))
    hook.write_text(program) if program else hook.unlink()
    call = {"tool": "meat-proxy_wait", "sessionID": "ses_1", "callID": "call_1"}

    before, after, *_ = plugin(
        ["tool.execute.before", call, {"args": {}}],
        ["tool.execute.after", call | {"tool": "bash"}, {"output": "hi"}],
        ["tool.execute.before", call, {"args": None}],
        ["chat.message", {}, {}],
        ["event", {"event": {"type": "session.idle"}}],
        ["dispose"],
    )

    assert (before[2]["args"]["meat_proxy_caller"]["sessionID"], after[2]) == ("ses_1", {"output": "hi"})
