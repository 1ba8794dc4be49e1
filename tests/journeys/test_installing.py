import json
import re
import subprocess
from pathlib import Path

import pytest

from tests.support.clients import product
from tests.support.installing.machine import THEIR_HOOK, edit_json, read
from tests.support.servers import MEAT_PROXY


def test_after_install_both_clients_load_the_skill_and_send_unprompted(rig):
    product.start(rig)
    room = str(rig.project)

    rig.claude.headless("/meat-proxy listen as scout", "--permission-mode", "default")
    first = rig.claude.shown()
    assert "A summary is no evidence" in first.text
    assert "listen as scout" in first.text
    assert "mcp__meat-proxy__send" in json.dumps(first.body)
    rig.claude.mcp(product.SERVER, "send", me="scout", room=room, text="Ready for a brief")

    rig.codex.headless("$meat-proxy lead add a limiter")
    first = rig.codex.shown()
    assert "A summary is no evidence" in first.text
    assert {"mcp__meat_proxy", "send", "claim"} <= set(re.findall(r'"name": "(\w+)"', json.dumps(first.body)))
    rig.codex.mcp(product.SERVER, "wait", me="codex", room=room)
    assert "Ready for a brief" in rig.codex.shown().text
    rig.codex.mcp(product.SERVER, "send", me="codex", room=room, text="DONE: nothing to add")
    assert "DONE: nothing to add" in rig.claude.shown().text


def test_status_knows_whether_codex_trusts_the_hooks_and_uninstall_keeps_the_persons_trust(rig):
    def trust_check():
        done = subprocess.run([*MEAT_PROXY, "status", "--json"], env=rig.env, capture_output=True)
        return next(check for check in json.loads(done.stdout)["checks"] if check["name"] == "hooks trusted")

    rig.run(*MEAT_PROXY, "install", "--no-service")
    assert trust_check()["state"] == "fail"
    edit_json(rig.home / ".codex/hooks.json", lambda found: found["hooks"]["PreToolUse"].append(THEIR_HOOK))
    rig.codex.trust_hooks()
    rig.run(*MEAT_PROXY, "install", "--no-service")
    assert trust_check()["state"] == "ok"

    rig.run(*MEAT_PROXY, "uninstall")
    [listed] = rig.codex.request("hooks/list", cwds=[str(rig.project)])["data"]
    assert [(hook["command"], hook["trustStatus"]) for hook in listed["hooks"]] == [("audit-log", "trusted")]
    assert len(read(rig.codex.config)["hooks"]["state"]) == 1


@pytest.mark.parametrize(
    ("name", "text", "setting"),
    [
        ("claude-code/managed-settings.json", '{"allowManagedHooksOnly": true}', "allowManagedHooksOnly"),
        ("claude-code/managed-settings.d/1.json", '{"disableAllHooks": true}', "disableAllHooks"),
        ("claude-code/managed-settings.json", '{"deniedMcpServers": [{"serverUrl": "http://*"}]}', "deniedMcpServers"),
        ("claude-code/managed-settings.json", '{"allowedMcpServers": []}', "allowedMcpServers"),
        ("claude-code/managed-mcp.json", '{"mcpServers": {}}', "only the MCP servers"),
        ("codex/requirements.toml", "allow_managed_hooks_only = true", "allow_managed_hooks_only"),
        ("codex/requirements.toml", 'mcp_servers.other.identity.command = "other"', "mcp_servers"),
        ("codex/managed_config.toml", "features.hooks = false", "hooks = false"),
    ],
)
def test_a_managed_setting_that_stops_the_real_client_is_named_with_its_file(rig, name, text, setting):
    server, file = product.start(rig), Path("/etc", name)  # The sandbox's own /etc.
    file.parent.mkdir(parents=True)
    file.write_text(text)
    client = rig.codex if name.startswith("codex") else rig.claude

    client.headless("hello")
    has_tools = re.search("mcp__meat.proxy", json.dumps(client.shown().body))
    checks = json.loads(server.cli("status", "--json").stdout)["checks"]

    fired = [check for check in checks if check["name"] == "hooks fired" and check["detail"] != "never"]
    assert not (has_tools and fired)
    assert any(each["state"] == "fail" and str(file) in each["detail"] and setting in each["detail"] for each in checks)
