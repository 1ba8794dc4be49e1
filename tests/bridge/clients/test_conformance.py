"""What every client must do. A new one adds its player to PLAYERS, and its recorded payloads to the samples."""

import json
import subprocess
import sys

import pytest

from bridge.clients import registry
from bridge.clients.contract import Kind, McpCall
from rooms.mail import notices
from rooms.models import Chat, Delivery
from tests.support.cast import SAMPLES, in_background
from tests.support.chats.copilot import CopilotChat
from tests.support.chats.gemini import GeminiChat
from tests.support.chats.opencode import OpenCodeChat
from tests.support.quill.chat import QuillChat
from tests.support.tasks import standing
from tests.support.waiting import PATIENCE, wait_until

PLAYERS = {
    "claude": lambda site, name, repository: site.chat("claude", repository, name),
    "codex": lambda site, name, repository: site.chat("codex", repository, name),
    "copilot": CopilotChat,
    "gemini": GeminiChat,
    "opencode": OpenCodeChat,
    "quill": QuillChat,
}
JUNK = (None, 7, True, "", "\0", "\ud83d", [], [None], {}, {"text": None})


@pytest.fixture(params=PLAYERS)
def client(request):
    return registry.named(request.param)


@pytest.fixture
def chat(site, ember, client):
    return PLAYERS[client.name](site, "sam", ember).join()


@pytest.fixture
def peer(site, ember):
    return site.agent("peer", ember).join()


def test_every_client_is_tried():
    assert PLAYERS.keys() == registry.CLIENTS.keys()


def test_it_loads_without_django(client):
    code = f"import sys, {type(client).__module__}; sys.exit('django' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=SAMPLES.parents[3]).returncode == 0


def test_its_hooks_cover_a_turn(client):
    assert {Kind.PROMPT, Kind.BEFORE_TOOL, Kind.AFTER_TOOL, Kind.STOP} <= set(client.events.values())


def test_its_payloads_are_read_whatever_a_field_holds(client):
    made_up = {"page": "p", "desk": "/", "words": "", "deed": {"verb": "proxy", "on": "wait", "with": {}}}
    recorded = [json.loads(file.read_text()) for file in (SAMPLES / client.name / "hooks").glob("*.json")]
    for payload in recorded or [made_up]:
        assert client.parse(payload, "").session_id
        for spoiled in with_junk(payload):
            event = client.parse(spoiled, "")
            texts = event.name, event.session_id, event.cwd, event.prompt, event.tool.name, event.tool.id
            assert b"\0" not in "".join(texts).encode()


def with_junk(table):
    for key, value in table.items():
        inner = with_junk(value) if isinstance(value, dict) else ()
        yield from (table | {key: junk} for junk in (*JUNK, *inner))


def test_it_takes_no_plain_call_for_its_own(client):
    arguments = {"me": "sam", "timeout": 0}
    assert client.origin_of(McpCall("wait", arguments, {"progressToken": 1, "sessionId": "s"}, "c")) is None
    assert client.clean(arguments) == arguments


def test_it_talks_as_its_own_chat_and_gives_receipts(chat, peer):
    chat.send("Ready?")
    assert peer.read().texts == ["Ready?"]
    reply = peer.send("Yes")
    assert chat.read().texts == ["Yes"]
    delivery = Delivery.objects.get(message=reply.id)
    assert (delivery.agent.chat.client, delivery.agent.chat.session_id) == (chat.client, chat.session_id)
    assert delivery.agent.last_read is None  # Or no receipt was expected.
    assert delivery.state == Delivery.State.SUBMITTED


def test_it_is_kept_from_anothers_claim_and_not_from_its_own(chat, peer):
    peer.claim("src/a.py")
    chat.claim("src/b.py")
    for denial in (chat.try_edit("src/a.py"), chat.try_command("cd src && rm a.py")):
        assert (denial.refused, "claimed by peer" in denial) == (True, True)
    assert not chat.try_edit("src/b.py").refused
    assert not chat.try_command("cat src/a.py").refused


def test_size_is_no_way_past_the_guard(chat, peer):
    peer.claim("src/a.py")
    assert "cannot be checked" in chat.try_edit("src/a.py", more=[[]] * 300_000)


def test_it_hears_of_mail_at_a_prompt_but_not_its_text(chat, peer):
    peer.send("Canary")
    told = chat.prompt("Go on")
    assert (notices.SIGNATURE in told, "Canary" in told) == (True, False)


def test_with_no_way_to_wake_it_it_is_held_for_mail(site, client, chat, peer):
    site.configure(hook_wait=30)
    stop = in_background(chat.stop)
    wait_until(chat.is_listening, "the hold")
    peer.send("One more thing")
    shown = stop.result(PATIENCE)
    if client.is_held_with_a_notice:
        assert ("1 new message" in shown, "One more thing" in shown) == (True, False)
        shown = chat.read()
    assert shown.texts == ["One more thing"]


def test_its_end_frees_its_claims(chat, peer):
    chat.claim("src/a.py")
    chat.end()
    assert Chat.objects.get(session_id=chat.session_id).ended_at
    assert "Claimed" in peer.claim("src/a.py")


def test_its_end_opens_its_task_again(site, chat):
    chat.call("task_add", title="Fix a", paths=["src/a.py"])
    chat.call("task_update", task="T1", action="take")
    assert standing(site) == ("taken", "sam")
    chat.end()
    wait_until(lambda: site.advance(minutes=1) or standing(site) == ("open", None), "the chat's end to count")


def test_results_keep_to_its_limit_and_no_mail_is_lost(client, chat, peer):
    texts = [str(number) * (client.result_bytes // 3) for number in range(4)]
    for text in texts:
        peer.send(text)
    results = [chat.read(), chat.read(), chat.call("history")]
    assert max(len(result.encode()) for result in results) <= client.result_bytes
    assert results[0].texts + results[1].texts == texts
