import subprocess

import pytest

from rooms.models import Agent
from tests.support.servers import Server


@pytest.fixture(params=["claude", "codex"])
def twins(request, site, ember):
    """Two chats of one client that go by the same name."""
    return site.chat(request.param, ember, "dev"), site.chat(request.param, ember, "dev")


def test_a_name_in_use_is_refused_to_anyone_else_with_a_free_one(site, twins, ember):
    first, second = twins
    first.join()
    assert 'Use me="DEV-2"' in second.refused("wait", me="DEV", timeout=0)
    assert "another chat" in site.agent("dev", ember).refused("wait", timeout=0)
    assert first.read(me="Dev").startswith("No new messages")


def test_names_match_whatever_their_case_and_unicode_form(site):
    reader = site.agent("Zo\u00eb").join()
    site.agent("lead").send("hi", to=" ZOE\u0308 ")
    assert reader.read(me="\ufeffzo\u00eb\r\n").texts == ["hi"]


def test_a_chat_that_ends_frees_its_claims_waiters_and_name(site, twins, ember):
    first, second = twins
    lead = site.agent("lead", ember).join()
    first.claim("src")
    parked = first.park()
    first.confirms = False
    first.end("clear")
    assert "This wait is over" in parked.result()
    assert not second.try_edit("src/a.py").refused
    assert "nobody is listening" in lead.send("for the old chat", to="dev")
    assert "lead -> dev [old]: for the old chat" in second.read()
    assert Agent.objects.filter(name="dev").count() == 1


def test_a_resumed_chat_finds_its_mail_fresh(site, claude, ember):
    claude.join().end()
    site.agent("lead", ember).send("still there?", to="claude")
    claude.hook("SessionStart", source="resume")
    assert "lead -> claude: still there?" in claude.read()


def test_a_name_yields_after_half_an_hour_of_silence(site, twins):
    first, second = twins
    first.claim("src", minutes=240)
    sent = first.send("one", key="k")
    site.advance(minutes=29)
    second.refused("history")
    site.advance(minutes=2)
    assert second.send("mine", key="k").id > sent.id
    assert "Claims: none" in second.call("history")
    assert "another chat" in first.refused("history")


def test_a_chat_whose_process_died_holds_neither_name_nor_claim(site, ember):
    first, second = site.chat("claude", ember), site.chat("claude", ember)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
        first.environment["CLAUDE_PID"] = str(process.pid)
        first.claim("src")
        assert second.try_edit("src/a.py").refused
    assert not second.try_edit("src/a.py").refused
    second.join()


def test_a_missed_hook_does_not_lock_a_chat_out_of_its_own_name(claude):
    claude.join()
    unhooked = claude.post("wait", {"me": "claude", "room": claude.room, "timeout": 0}, claude.meta("toolu_unseen"))
    assert unhooked.startswith("No new messages")


def test_a_new_connection_keeps_the_name_and_the_claim(site, claude, codex):
    claude.claim("src/a.py")
    claude.connection = "reconnected"
    codex.send("hello", to="claude")
    assert claude.read().texts == ["hello"]
    assert codex.try_edit("src/a.py").refused
    assert Agent.objects.count() == 2


def test_codex_is_bound_without_any_hook(codex, claude):
    codex.post("claim", {"me": "codex", "room": codex.room, "paths": ["src"]}, codex.meta("call_1"))
    assert not codex.try_edit("src/a.py").refused
    assert claude.try_edit("src/a.py").refused


def test_names_claims_and_unread_mail_survive_kill_9(home, ember):
    with Server(home / "site") as server:
        claude, codex = server.chat("claude", ember), server.chat("codex", ember)
        codex.claim("src")
        claude.send("read before")
        codex.read()
        claude.send("answered, then the server died")
        abandoned = claude.park()
        server.kill()
        assert abandoned.exception()
        server.start()
        assert not claude.is_listening()
        assert codex.read().texts == ["answered, then the server died"]
        assert claude.try_edit("src/a.py").refused
