import json
import socket
import threading

import pytest

from meatproxy_site.mcp import calls
from rooms.home import limits
from rooms.mail import inboxes
from rooms.models import Delivery, Message
from tests.support.cast import http
from tests.support.waiting import PATIENCE, wait_until


@pytest.fixture
def lead(site, ember):
    return site.agent("lead", ember).join()


@pytest.fixture
def worker(site, ember):
    return site.agent("worker", ember).join()


def park_on_a_socket(agent):
    body = json.dumps(agent.request("wait", {"me": agent.name, "room": agent.room}))
    headers = agent.headers | {"host": f"127.0.0.1:{agent.server.port}", "content-length": len(body)}
    connection = socket.create_connection(("127.0.0.1", agent.server.port))
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    connection.sendall(f"POST /mcp HTTP/1.1\r\n{head}\r\n{body}".encode())
    wait_until(agent.is_listening, "the wait to park")
    return connection


def test_a_wait_whose_socket_closed_consumes_nothing(lead, worker):
    park_on_a_socket(worker).close()
    wait_until(lambda: not worker.is_listening(), "the wait to end")
    lead.send("m1")
    assert worker.read().texts == ["m1"]


def test_a_cancelled_wait_consumes_nothing_and_spares_another_clients_call(lead, worker):
    lead.read()
    cancelled_id = worker.last_request_id + 1
    parked, bystander = worker.park(), lead.park()
    for request_id in range(cancelled_id, worker.last_request_id):
        worker.cancel(request_id)
    assert parked.result() == "Request cancelled"
    lead.send("m1")
    assert worker.read().texts == ["m1"]
    worker.send("m2")
    assert bystander.result().texts == ["m2"]


@pytest.mark.parametrize("cancels_first", [False, True])
def test_mail_goes_back_when_the_reader_leaves_while_it_is_being_taken(lead, worker, monkeypatch, cancels_first):
    taken, left = threading.Event(), threading.Event()
    deliver = inboxes.deliver

    def slowly(*args, **kwargs):
        taken.set()
        left.wait(2 * PATIENCE)
        return deliver(*args, **kwargs)

    with park_on_a_socket(worker):
        [((_, request_id), call)] = calls._running.items()
        monkeypatch.setattr(inboxes, "deliver", slowly)
        lead.send("m1")
        assert taken.wait(PATIENCE)
        if cancels_first:
            worker.cancel(request_id)
    wait_until(lambda: call.cancelling() > cancels_first, "the server to see the hang-up")
    left.set()
    assert worker.call("wait", timeout=30).texts == ["m1"]


def test_a_newer_wait_takes_the_place_of_an_abandoned_one(lead, worker):
    abandoned = worker.park()
    newer = worker.park(timeout=31)
    assert "a newer one took its place" in abandoned.result()
    lead.send("m1")
    assert newer.result().texts == ["m1"]


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_a_result_that_no_hook_confirmed_is_shown_once_more(site, lead, ember, client):
    chat = site.chat(client, ember)
    chat.confirms = False
    ignored = chat.park()
    lead.send("m1")
    ignored.result()
    assert Delivery.objects.get().status == "submitted"
    assert "lead [again]: m1" in chat.read()
    assert chat.read().texts == []
    assert Delivery.objects.get().status == "unknown"


def test_what_a_subagent_read_is_still_shown_to_its_parent(lead, claude):
    claude.join().confirms = False
    lead.send("m1")
    response = [{"type": "text", "text": claude.read()}]
    claude.hook("PostToolUse", tool_name="mcp__meat-proxy__wait", tool_response=response, agent_id="sub1")
    assert claude.read().texts == ["m1"]


def test_after_replays_what_was_already_read(lead, worker):
    first = lead.send("m1")
    lead.send("m2")
    worker.read()
    assert worker.read(after=first.id).texts == ["m2"]
    assert worker.read(after=0).texts == ["m1", "m2"]


def test_a_repeated_key_returns_the_first_message(lead, worker):
    first = lead.send("once", key="k1")
    assert lead.send("once", key="k1").id == first.id
    assert worker.send("my own", key="k1").id != first.id
    assert worker.read().texts == ["once"]
    assert "Turns: 2/12" in lead.call("history")


@pytest.mark.parametrize(
    ("changed", "named"),
    [
        ({"text": "twice"}, "text"),
        ({"to": ""}, "recipient"),
        ({"to": "other"}, "recipient"),
        ({"to": "#api"}, "recipient"),
        ({"kind": "question"}, "kind"),
    ],
)
def test_a_used_key_with_another_message_is_refused(site, lead, worker, ember, changed, named):
    site.agent("other", ember).join()
    same = {"text": "once", "to": "worker", "key": "k", "wait": False}
    first = lead.call("send", **same)
    assert f"was used for #{first.id}, which has a different {named}." in lead.refused("send", **same | changed)
    assert lead.call("history").texts == ["once"]


def test_a_retry_is_known_however_it_spells_its_recipient(site, lead, worker, ember):
    asked = site.say_as_human(ember, "Well?").message.pk
    first, answer = lead.send("once", to="worker", key="k"), lead.send("Yes", reply_to=asked, key="answer")
    worker.call("rename", name="reviewer")
    for to in ("Worker", "@worker", "worker@Ember", "reviewer"):
        assert lead.send("once", to=to, key="k").id == first.id
    for to in ("", "sam", "human"):
        assert lead.send("Yes", to=to, reply_to=asked, key="answer").id == answer.id
    assert "different reply_to" in lead.refused("send", text="Yes", to="human", key="answer")


def test_a_filtered_read_consumes_nothing_else_and_the_human_passes_every_filter(site, lead, worker, ember):
    site.agent("other", ember).send("from another")
    lead.send("a remark")
    parked = worker.park(sender="LEAD", kind="question")
    lead.send("a question", kind="question")
    assert parked.result().texts == ["a question"]
    site.say_as_human(ember, "from the human")
    assert worker.read(sender="nobody", kind="handoff").texts == ["from the human"]
    assert worker.read().texts == ["from another", "a remark"]


def test_claims_and_releases_reach_only_a_wait_for_them(lead, worker):
    parked = worker.park(kind="release")
    lead.claim("src")
    assert worker.is_listening()
    lead.call("release")
    assert parked.result().endswith("lead [release]: src")
    assert worker.read().texts == worker.read(kind="release").texts == []
    assert worker.read(kind="claim").endswith("lead [claim]: src")


def test_an_expired_message_is_not_delivered(site, lead, worker):
    lead.send("urgent", expires_s=60)
    lead.send("whenever")
    site.advance(seconds=61)
    assert worker.read().texts == ["whenever"]
    assert Delivery.objects.get(message__text="urgent").status == "expired"


def test_a_full_inbox_refuses_direct_mail_and_is_left_out_of_broadcasts(lead, worker):
    first = Delivery.objects.get(message=lead.send("first").id)
    filler = Message.objects.bulk_create(Message(room=first.message.room, text="x") for _ in range(limits.INBOX - 1))
    Delivery.objects.bulk_create(Delivery(message=message, agent=first.agent) for message in filler)
    assert "worker has 1,000 unread" in lead.refused("send", text="more", to="worker")
    assert "full inbox: worker" in lead.send("to all")
    assert len(worker.read().texts) == limits.PAGE
    lead.send("more", to="worker")


def test_a_long_wait_streams_progress_and_the_default_ends_within_a_minute(site, worker, monkeypatch):
    monkeypatch.setattr(calls, "PROGRESS_S", 0.02)
    request = worker.request("wait", {"me": "worker", "room": "ember", "timeout": 0.5}, {"progressToken": 7})
    response = http.post(f"{site.url}/mcp", json=request, headers=site.headers)
    *progress, answer = [json.loads(line[6:]) for line in response.text.splitlines() if line.startswith("data: ")]
    assert {notice["params"]["progressToken"] for notice in progress} == {7}
    assert "Call wait again" in answer["result"]["content"][0]["text"]
    listing = http.post(f"{site.url}/mcp", json={**request, "method": "tools/list", "params": {}}, headers=site.headers)
    schemas = {tool["name"]: tool["inputSchema"]["properties"] for tool in listing.json()["result"]["tools"]}
    assert schemas["wait"]["timeout"]["default"] == schemas["send"]["timeout"]["default"] == 50
