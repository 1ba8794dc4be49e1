"""The real Claude Code and Codex, with scripted models, without the tools that `install` registers."""

import json
import tomllib

from tests.support.clients.product import SERVER, start
from tests.support.servers import MEAT_PROXY
from tests.support.waiting import PATIENCE, wait_until

BRIEF = 'run `ls` and $(date), it\'s "ok"'


def remove_the_tools(rig):
    rig.run("claude", "mcp", "remove", "--scope", "user", SERVER)
    rig.run("codex", "mcp", "remove", SERVER)


def make_files(rig):
    for name in ("claude", "codex"):
        (rig.project / f"{name}.txt").write_text("old\n")


def assert_each_edits_only_its_own_file(rig, handles):
    for client, other in ((rig.claude, "codex"), (rig.codex, "claude")):
        client.edit(rig.project / f"{other}.txt", "old", "spoiled")
        assert f"{other}.txt is claimed by {handles[other]}" in client.shown().text
    for client in (rig.claude, rig.codex):
        client.edit(rig.project / f"{client.name}.txt", "old", "mine")
        client.shown()
        assert (rig.project / f"{client.name}.txt").read_text() == "mine\n"


def test_chats_without_the_tools_complete_an_exchange_by_shell(rig):
    make_files(rig)
    server = start(rig)
    remove_the_tools(rig)
    claude, codex = rig.claude, rig.codex

    def shell(client, command):
        client.shell(command, **({"yield_time_ms": 30_000} if client is codex else {}))
        return client.shown().text

    sandboxed = codex.headless("listen")
    codex.shown()
    refusal = shell(codex, "meat-proxy history --me codex")
    assert "sandbox blocks connections to 127.0.0.1" in refusal
    assert "`network_access = true` under [sandbox_workspace_write]" in refusal
    codex.say("I cannot reach it.")
    sandboxed.wait(PATIENCE)

    codex.configure("sandbox_workspace_write.network_access", True)
    runs = claude.headless("lead", "--allowedTools", "Bash"), codex.headless("listen")
    for client in (claude, codex):
        assert "mcp__meat" not in json.dumps(client.shown().body)
        assert "Claimed" in shell(client, f"meat-proxy claim --me {client.name} {client.name}.txt")
    assert_each_edits_only_its_own_file(rig, {"claude": "claude", "codex": "codex"})

    for sleeper, sender in ((codex, claude), (claude, codex)):
        sleeper.say("Nothing to do for now.")
        wait_until(server.agent(sleeper.name, rig.project).is_listening, "the Stop hook to hold it")
        heredoc = f"<<'END_OF_MESSAGE'\n{BRIEF}\nEND_OF_MESSAGE"
        assert "Sent #" in shell(
            sender, f"meat-proxy send --me {sender.name} --to {sleeper.name} --no-wait - {heredoc}"
        )
        assert f"{sender.name} -> {sleeper.name}: {BRIEF}" in sleeper.shown().text.replace("-&gt;", "->")

    assert "The exchange is closed." in shell(claude, "meat-proxy send --me claude 'DONE: both files are written'")
    assert "DONE: both files are written" in shell(codex, "meat-proxy wait --me codex")
    for client in (claude, codex):
        client.say("Finished.")
    assert [run.wait(PATIENCE) for run in runs] == [0, 0]


def test_both_clients_work_through_the_shim_with_the_printed_settings(rig):
    make_files(rig)
    server = start(rig)
    remove_the_tools(rig)
    entry = json.loads(rig.run(*MEAT_PROXY, "config", "claude"))["mcpServers"][SERVER]
    rig.run("claude", "mcp", "add-json", "--scope", "user", SERVER, json.dumps(entry))
    with rig.codex.config.open("a") as settings:
        settings.write("\n" + rig.run(*MEAT_PROXY, "config", "codex"))
    assert "command" in tomllib.loads(rig.codex.config.read_text())["mcp_servers"][SERVER]
    rig.run("git", "checkout", "-qb", "limits")
    claude, codex = rig.claude, rig.codex

    runs = claude.headless("lead"), codex.headless("listen")
    for client in (claude, codex):
        client.shown()
        wait_for_the_tools(client)
        client.mcp(SERVER, "claim", paths=[f"{client.name}.txt"])
        assert f"You go by {client.name}:limits@project." in client.shown().text
    assert_each_edits_only_its_own_file(rig, {"claude": "claude:limits", "codex": "codex:limits"})

    codex.mcp(SERVER, "wait")
    claude.mcp(SERVER, "send", text="Is yours written?", to="codex:limits@project")
    assert "claude:limits -> codex:limits: Is yours written?" in codex.shown().text
    codex.mcp(SERVER, "send", text="DONE: it is")
    assert "codex:limits: DONE: it is" in claude.shown().text
    assert "The exchange is closed." in codex.shown().text
    for client in (claude, codex):
        client.say("Finished.")
    assert [run.wait(PATIENCE) for run in runs] == [0, 0]
    assert "Here: nobody." in server.agent("", rig.project).call("history", me=None)


def wait_for_the_tools(client):
    """A client starts its turn without a server that is slow to start, and adds the tools when they come."""

    def are_offered():
        client.shell("true")
        return "session_update" in json.dumps(client.shown().body)

    wait_until(are_offered, f"{client.name} to have the tools")
