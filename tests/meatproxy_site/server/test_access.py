import httpx
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from meatproxy_site.api import routes
from meatproxy_site.server import access
from tests.support.cast import http

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
ROUTES = ["/mcp", "/hooks/claude", "/api/tool", "/healthz", "/", "/admin/", "/static/admin/css/base.css"]


@pytest.mark.parametrize("route", ["/mcp", "/hooks/claude", "/api/tool", "/api/nothing"])
@pytest.mark.parametrize("authorization", ["", "Bearer wrong", "Bearer caf\u00e9"])
def test_a_missing_or_wrong_token_gets_a_401_with_the_remedy(site, route, authorization):
    response = http.post(site.url + route, json=PING, headers={"authorization": authorization.encode()})
    assert response.status_code == 401
    assert "meat-proxy install" in response.text


@pytest.mark.parametrize("route", ROUTES)
def test_a_foreign_host_or_origin_is_refused_on_every_route(site, route):
    other_port = f"127.0.0.1:{site.port + 1}"
    for foreign in (
        {"host": f"evil.example:{site.port}"},
        {"host": other_port},
        {"origin": "http://evil.example"},
        {"origin": f"http://{other_port}"},
        {"origin": "null"},
    ):
        response = http.post(site.url + route, json=PING, headers=site.headers | foreign)
        assert response.status_code == 403
        assert f"Use {site.url}" in response.text


def test_a_socket_from_another_origin_is_refused(site):
    with pytest.raises(InvalidStatus, match="403"):
        connect(f"ws://127.0.0.1:{site.port}/anything", origin="http://evil.example", proxy=None)


def test_only_healthz_is_open_to_all(site):
    assert http.get(f"http://localhost:{site.port}/healthz").json()["ok"]
    for page in ("/", "/admin/", "/admin/rooms/message/"):
        response = httpx.get(site.url + page, headers=site.headers, follow_redirects=True)
        assert response.status_code == 403
        assert "meat-proxy open" in response.text


def test_the_agents_token_opens_none_of_the_humans_routes(site):
    humans = [name for name, route in routes.load().items() if route.admit is access.require_human]
    assert {"sign-in-link", "server/stop"} <= set(humans)
    assert {site.api(name, "token").status_code for name in humans} == {403}


def test_a_sign_in_link_works_once_and_not_after_ten_minutes(site, settings):
    link = site.cli("open", "--print").stdout.strip()
    with httpx.Client(follow_redirects=True) as browser:
        browser.get(link)
        assert browser.get(f"{site.url}/admin/").status_code == 200
        assert all(name.startswith("meatproxy_") for name in browser.cookies)
    assert "meat-proxy open" in httpx.get(link).text
    assert settings.PASSWORD_RESET_TIMEOUT == 600
    settings.PASSWORD_RESET_TIMEOUT = -1
    assert httpx.get(site.sign_in_link()).status_code == 403


@pytest.mark.parametrize("variable", ["CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID"])
def test_an_agents_shell_cannot_print_a_sign_in_link(site, variable):
    done = site.cli("open", "--print", env={variable: "abc"})
    assert (done.returncode, done.stdout) == (1, "")
    assert "agent's shell" in done.stderr


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"{", 400, "not valid JSON"),
        (b"\xff\xfe\xfd", 400, "not valid JSON"),
        (b"[" * 100_000, 400, "not valid JSON"),
        (b"[]", 400, "one JSON-RPC object"),
        (b'{"method": "tools/call", "id": 1, "params": 3}', 400, "one JSON-RPC object"),
        (b'{"method": "tools/call", "id": 1, "params": {"name": "wait", "arguments": 3}}', 200, "a JSON object"),
        (b'{"method": "tools/call", "id": 1, "params": {"_meta": {"sessionId": []}}}', 200, "no tool"),
        (
            b'{"method": "tools/call", "id": 1, "params": {"_meta": {"sessionId": [1], "x-codex-turn-metadata": {}}}}',
            200,
            "session_id",
        ),
        (b" " * (2**20 + 1), 413, "over 1 MiB"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_request_is_told_why(site, body, status, cause):
    response = http.post(f"{site.url}/mcp", content=body, headers=site.headers)
    assert (response.status_code, cause in response.text) == (status, True), response.text


def test_a_get_on_the_mcp_route_is_405(site):
    assert http.get(f"{site.url}/mcp", headers=site.headers).status_code == 405
