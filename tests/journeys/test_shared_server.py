"""The real Claude Code and Codex, wired to a server with another home."""

import subprocess

from tests.support.machines.proxy import Proxy
from tests.support.servers import MEAT_PROXY, Server
from tests.support.waiting import PATIENCE, wait_until
from tests.support.waking.players import Player


def test_both_clients_talk_are_guarded_and_wake_through_a_remote_server(rig):
    server = Server(rig.home / "site")
    server.output = rig.logs / "serve"
    proxy = rig.enter_context(Proxy(rig.home / "proxy", server.port))
    server.settings["MEATPROXY_PUBLIC_URL"] = proxy.url
    rig.enter_context(server)
    token, trust = server.cli("machines", "--issue", "laptop").stdout, {"MEATPROXY_SERVER_CA": str(proxy.certificate)}
    install = [*MEAT_PROXY, "install", "--server", proxy.url]
    subprocess.run(install, env=rig.env | trust, input=token, text=True, check=True, timeout=PATIENCE)
    rig.codex.trust_hooks()
    api = rig.project / "api.py"
    api.write_text("LIMIT = None\n")
    watcher = server.agent("watcher", "project")

    def is_shown(state):
        wait_until(lambda: state in watcher.call("history", me=None), state)

    claude, codex = Player(server, rig.claude).join(), Player(server, rig.codex).join()
    assert "Claimed" in claude.call("claim", paths=["api.py"])
    claude.call("send", text="Leave api.py to me", to="codex", wait=False)
    claude.rest(until=None)
    is_shown("claude (idle")

    assert "Leave api.py to me" in codex.read()
    rig.codex.edit(api, "LIMIT = None", "LIMIT = 5")
    assert "api.py is claimed by claude" in codex.shown()
    codex.call("send", text="May I have it?", to="claude", wait=False)
    rig.codex.say("Waiting.")
    is_shown("codex (listening")

    claude.is_woken_for("May I have it?")
    claude.call("send", text="It is yours", to="codex", wait=False)
    assert "It is yours" in codex.shown()
    assert api.read_text() == "LIMIT = None\n"
