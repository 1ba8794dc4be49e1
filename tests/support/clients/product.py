"""Meat Proxy inside a rig: installed as a person would, and running."""

import signal

from tests.support.servers import MEAT_PROXY, Server
from tests.support.waiting import PATIENCE

SERVER = "meat-proxy"


def start(rig, *install_options, **settings):
    """Install into the rig's clients, trust Codex's hooks, and return the running server."""
    server = Server(rig.env["MEATPROXY_HOME"], int(rig.env["MEATPROXY_PORT"]), **settings)
    server.output = rig.logs / "serve"
    rig.enter_context(server)
    rig.run(*MEAT_PROXY, "install", "--no-service", *install_options)
    rig.codex.trust_hooks()
    return server


def edits_while_hung(rig, server, client):
    """Whether a headless run edits a file and ends well, with the server stopped in its tracks."""
    server.process.send_signal(signal.SIGSTOP)
    rig.callback(server.process.send_signal, signal.SIGCONT)
    (file := rig.project / "free.txt").write_text("one\n")
    run = client.headless("edit it")
    assert "edit it" in client.shown().text
    client.edit(file, "one", "two")
    client.shown()
    client.say("Edited.")
    return (run.wait(PATIENCE), file.read_text()) == (0, "two\n")
