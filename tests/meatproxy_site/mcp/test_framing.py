"""Batches, protocol revisions, and what a call's `_meta` may prove."""

import json

import pytest

from rooms.models import Chat
from tests.support.cast import http
from tests.support.stdio import Shim
from tests.support.waiting import PATIENCE, wait_until

PING = {"jsonrpc": "2.0", "id": "ping", "method": "ping"}
NOTIFICATION = {"jsonrpc": "2.0", "method": "notifications/initialized"}
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "n", "version": "1"}}
INITIALIZE = {"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": HELLO}


def post(site, body, revision=None):
    headers = site.headers | ({"MCP-Protocol-Version": revision} if revision else {})
    return http.post(f"{site.url}/mcp", json=body, headers=headers)


def call(agent, tool, **arguments):
    return agent.request(tool, {"me": agent.name, "room": agent.room, **arguments})


@pytest.mark.parametrize(("revision", "nonsense"), [(None, 7), ("2025-03-26", {"foo": "boo"})])
def test_each_request_of_a_batch_is_answered(site, monkeypatch, revision, nonsense):
    monkeypatch.setattr("meatproxy_site.mcp.batches.GATHER_S", PATIENCE)
    lead, worker = site.agent("lead"), site.agent("worker").join()

    pong, invalid, sent = post(
        site, [PING, NOTIFICATION, nonsense, call(lead, "send", text="Go", wait=False)], revision
    ).json()

    assert pong == {"jsonrpc": "2.0", "id": "ping", "result": {}}
    assert (invalid["id"], invalid["error"]["code"]) == (None, -32600)
    assert (sent["id"], sent["result"]["isError"]) == (lead.last_request_id, False)
    assert worker.read().texts == ["Go"]
    assert post(site, [NOTIFICATION], revision).status_code == 202


def test_a_parked_call_holds_up_no_other_answer_and_takes_no_mail_after_a_hang_up(site):
    lead, worker = site.agent("lead"), site.agent("worker")
    batch = [call(worker, "wait", timeout=60), PING]
    headers = site.headers | {"accept": "application/json, text/event-stream"}

    with http.stream("POST", f"{site.url}/mcp", json=batch, headers=headers) as response:
        lines = response.iter_lines()
        assert json.loads(next(line for line in lines if line.startswith("data:"))[5:])["id"] == "ping"
        wait_until(worker.is_listening, "the wait to park")
    wait_until(lambda: not worker.is_listening(), "the wait to end")

    lead.send("Go")
    assert worker.read().texts == ["Go"]


@pytest.mark.parametrize(
    ("extra", "revision", "cause"),
    [
        (None, "1999-01-01", "Use one of: 2024-11-05"),
        ([], "nonsense", "is not supported"),
        ([], "2025-06-18", "has no batches"),
        ([INITIALIZE], None, "no initialize"),
        ([PING] * 100, None, "up to 100"),
    ],
)
def test_a_request_that_is_refused_does_nothing(site, extra, revision, cause):
    worker = site.agent("worker").join()
    send = call(site.agent("lead"), "send", text="Go", wait=False)

    response = post(site, send if extra is None else [send, *extra], revision)

    assert response.status_code == 400
    assert cause in response.json()["error"]["message"]
    assert worker.read().texts == []


def test_a_handshake_may_come_with_any_revision(site):
    assert post(site, INITIALIZE, "2099-01-01").json()["result"]["protocolVersion"] == "2025-06-18"


def test_the_shim_answers_a_batch_with_a_batch(site, ember):
    with Shim(site, ember) as shim:
        listing = {"jsonrpc": "2.0", "id": "list", "method": "tools/list"}
        answered = shim.answers["batch"]
        shim.write(json.dumps([PING, NOTIFICATION, listing]).encode() + b"\n")

        assert {response["id"] for response in answered.result(PATIENCE) if "result" in response} == {"ping", "list"}


@pytest.mark.parametrize("more", [{}, {"threadId": "s"}, {"threadId": "s", "callId": "call_1"}, {"callId": [1]}])
def test_a_session_id_does_not_make_a_client_codex(site, more):
    result = site.agent("other").post("history", {"me": "other", "room": "ember"}, {"sessionId": "s", **more})

    assert not result.refused
    assert not Chat.objects.exists()
