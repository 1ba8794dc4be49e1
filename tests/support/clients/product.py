"""Meat Proxy inside a rig: installed as a person would, and running."""

from tests.support.servers import MEAT_PROXY, Server

SERVER = "meat-proxy"


def start(rig, *install_options, **settings):
    """Install into the rig's clients, trust Codex's hooks, and return the running server."""
    server = Server(rig.env["MEATPROXY_HOME"], int(rig.env["MEATPROXY_PORT"]), **settings)
    server.output = rig.logs / "serve"
    rig.enter_context(server)
    rig.run(*MEAT_PROXY, "install", "--no-service", *install_options)
    rig.codex.trust_hooks()
    return server
