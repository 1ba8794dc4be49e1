"""With an HTTP proxy in the environment, nothing of ours goes to it, and everything reaches the server."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from bridge.clients.claude.installing import obstacles as claude
from bridge.clients.codex.installing import obstacles as codex
from tests.support.clients import product
from tests.support.installing.machine import edit_json, read
from tests.support.servers import MEAT_PROXY

PROXY = "http://127.0.0.1:9"


@pytest.fixture
def proxy(rig):
    """It notes the head of each request and forwards none."""

    class Noting(BaseHTTPRequestHandler):
        def do_POST(self):
            server.seen.append(f"{self.path}\n{self.headers}")
            self.send_response_only(502)
            self.end_headers()

        do_GET = do_POST

    server = ThreadingHTTPServer(("127.0.0.1", 0), Noting)
    server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    rig.callback(server.shutdown)
    return server


def put_behind(rig, proxy):
    """The scripted models are reached by name, which is the only exception."""
    rig.env["ANTHROPIC_BASE_URL"] = rig.env["ANTHROPIC_BASE_URL"].replace("127.0.0.1", "localhost")
    model = rig.codex.model_url
    rig.codex.config.write_text(rig.codex.config.read_text().replace(model, model.replace("127.0.0.1", "localhost")))
    rig.env |= {"HTTP_PROXY": proxy.url, "http_proxy": proxy.url, "ALL_PROXY": proxy.url, "NO_PROXY": "localhost"}


def test_both_clients_and_their_hooks_and_the_verbs_go_around_a_proxy(rig, proxy):
    put_behind(rig, proxy)
    server, room = product.start(rig), str(rig.project)
    (rig.project / "a.txt").write_text("old\n")

    rig.claude.headless("claim")
    rig.claude.shown()
    rig.claude.mcp(product.SERVER, "claim", me="claude", room=room, paths=["a.txt"])
    rig.claude.shown()
    rig.codex.headless("edit")
    rig.codex.shown()
    rig.codex.mcp(product.SERVER, "send", me="codex", room=room, text="Hello", wait=False)
    rig.codex.shown()
    rig.codex.edit(rig.project / "a.txt", "old", "new")

    assert "claimed by claude" in rig.codex.shown().text
    assert "Hello" in rig.run(*MEAT_PROXY, "history")
    assert "running at" in server.cli("status", env=rig.env).stdout
    assert not [head for head in proxy.seen if f":{server.port}" in head]


def test_a_proxy_that_is_set_after_the_install_is_never_shown_the_token(rig, proxy):
    server = product.start(rig)
    put_behind(rig, proxy)

    for client in (rig.claude, rig.codex):
        client.headless("hello")
        client.shown()

    assert not any(re.search("mcp__meat.proxy", json.dumps(each.history[0].body)) for each in (rig.claude, rig.codex))
    assert server.key() not in "".join(proxy.seen)


def test_status_names_the_proxy_and_install_cures_it_for_good(machine):
    machine.wire()
    behind = {"HTTP_PROXY": PROXY}
    for title in ("Claude Code", "Codex"):
        assert "HTTP_PROXY sends the calls to a proxy" in machine.failures(env=behind)[f"{title}: proxy"]

    machine.wire(env=behind)
    assert "wrote" not in machine.wire()

    assert read(machine.claude_state)["mcpServers"]["meat-proxy"]["type"] == "stdio"
    assert all(name.startswith("Server") for name in machine.failures(env=behind))


def test_a_proxy_in_a_clients_own_settings_is_named_with_the_file(machine):
    machine.wire()
    edit_json(machine.claude_settings, lambda found: found.update(env={"HTTPS_PROXY": PROXY}))
    (machine.user / ".codex/.env").write_text(f'export http_proxy="{PROXY}"  # At work\n')

    failures = machine.failures()

    assert f"HTTPS_PROXY in {machine.claude_settings}" in failures["Claude Code: proxy"]
    assert f"http_proxy in {machine.user}/.codex/.env" in failures["Codex: proxy"]


@pytest.mark.parametrize(
    ("environ", "diverted"),
    [
        ({"HTTPS_PROXY": PROXY}, [claude]),
        ({"ALL_PROXY": PROXY}, [claude, codex]),
        ({"http_proxy": PROXY, "NO_PROXY": "localhost"}, [claude, codex]),
        ({"http_proxy": PROXY, "NO_PROXY": "a, 127.0.0.1"}, []),
        ({"http_proxy": PROXY, "NO_PROXY": "127.0.0.0/8"}, []),
        ({"http_proxy": PROXY, "NO_PROXY": "*"}, [codex]),
        ({"http_proxy": PROXY, "NO_PROXY": "127.0.0.1", "no_proxy": "a"}, [claude]),
        ({"http_proxy": PROXY, "no_proxy": "127.0.0.1", "NO_PROXY": "a"}, [codex]),
    ],
)
def test_the_variables_are_read_as_each_real_client_was_seen_to(environ, diverted):
    assert [client for client in (claude, codex) if client.PROXY_RULES.variable_in_the_way(environ)] == diverted
