"""A window that closed with nobody there is a need, from which it opens again."""

import json
import re

from rooms.needs import registry
from tests.support.secrets_gate.calls import Call, assert_echoed, read_reply, with_secret


def test_a_missed_window_opens_again_and_the_chat_is_told_where_the_result_is(site, claude, human, canary):
    claude.join()
    site.configure(timeout_s=3)
    call = with_secret(claude)
    first = human.window()
    assert call.result()["status"] == "expired"
    [need] = json.loads(site.cli("needs", "--json").stdout)["needs"]
    assert (need["kind"], need["agent"], need["room"]) == ("missed_request", "claude", "ember")

    assert site.cli(*need["command"].split()[1:]).stdout == "Its window is opening again.\n"
    again = human.window()
    assert again.text == first.text
    again.answer(canary)
    reply_id = re.search(r'read_reply\(reply_id="(\w+)"\)', claude.prompt("go on"))[1]
    assert_echoed(read_reply(claude, reply_id), canary)
    assert registry.current() == []
    assert "no longer needs you" in site.cli(*need["command"].split()[1:]).stderr


def test_it_is_no_need_once_its_chat_has_asked_again_or_ended(site, claude, human):
    site.configure(timeout_s=1)
    for _ in range(2):
        assert Call(claude, "ask_user", purpose="PR text").result()["status"] == "expired"
    assert [need.kind for need in registry.current()] == ["missed_request"]
    claude.end()
    assert registry.current() == []


def test_a_draft_is_answered_and_a_secret_only_denied_from_a_terminal(site, claude, human):
    windows = []  # One that is let go of closes.

    def number():
        windows.append(human.window())
        return json.loads(site.cli("needs", "--json").stdout)["needs"][0]["number"]

    draft = Call(claude, "ask_user", purpose="PR text")
    assert site.cli("answer", number(), "Adds", "a", "limiter").stdout == "Sent your text.\n"
    assert draft.result() == {"status": "answered", "text": "Adds a limiter"}
    secret = with_secret(claude)
    asked = number()
    assert "takes no answer" in site.cli("answer", asked, "hunter2").stderr
    site.cli("dismiss", asked, check=True)
    assert secret.result()["status"] == "denied"
