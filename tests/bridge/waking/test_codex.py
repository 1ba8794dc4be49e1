"""Codex's routes, with a stand-in for its app-server."""

import pytest

from bridge.clients.codex import waking
from rooms.core import changes
from rooms.models import Delivery
from tests.support.waiting import wait_until
from tests.support.waking.players import notice
from tests.support.waking.stand_ins import AppServer, record_of, survey


@pytest.fixture
def app_server(peer):
    with AppServer() as listening:
        yield listening


@pytest.fixture
def idle(app_server, codex):
    assert app_server.load(codex).join().stop() == ""
    return codex


def test_a_busy_chat_is_left_alone_and_woken_once_when_its_turn_ends(site, peer, app_server, idle):
    app_server.set_status(idle, "active")
    idle.hook("UserPromptSubmit", prompt="work")
    peer.send("when you can")

    site.advance(seconds=60)
    survey(site)

    assert app_server.turns.empty()
    assert idle.stop() == ""
    assert notice("codex") in app_server.next_notice()
    assert Delivery.objects.get().status == "queued"
    idle.stop()
    peer.send("one more")
    assert notice("codex", 1) in app_server.next_notice()


def test_a_stop_that_was_missed_does_not_keep_a_chat_from_waking(site, peer, app_server, idle):
    idle.hook("UserPromptSubmit", prompt="work")
    site.advance(seconds=3)

    peer.send("hello")

    assert notice("codex") in app_server.next_notice()


def test_a_chat_whose_hooks_are_not_trusted_is_woken_all_the_same(site, peer, app_server, codex):
    app_server.load(codex).post("history", {"me": "codex", "room": codex.room}, codex.meta("call_1"))

    for text in ("one", "two"):
        peer.send(text)
        assert notice("codex", 1) in app_server.next_notice()


def test_a_write_whose_fate_is_unknown_is_not_repeated(site, peer, app_server, idle):
    app_server.hangs_up = True

    peer.send("did it arrive?")

    app_server.next_notice()
    wait_until(lambda: "the app-server route failed" in survey(site), "the fault")
    assert Delivery.objects.get().woke
    assert idle.read().texts == ["did it arrive?"]


def test_a_wake_up_that_was_declined_for_now_is_tried_again(site, peer, app_server, idle):
    app_server.set_status(idle, "active")
    app_server.declines = "cannot steer a compact turn"
    peer.send("hello")
    app_server.next_notice()
    app_server.declines = ""

    wait_until(lambda: changes.publish([changes.WAKE]) or Delivery.objects.get().noticed, "a second try")

    assert "failed" not in survey(site)


def test_a_chat_ends_when_its_thread_stays_unloaded(site, peer, app_server, idle, monkeypatch):
    idle.claim("src/a.py")
    app_server.threads.clear()
    assert "1 codex" in survey(site)

    monkeypatch.setattr(waking, "RELOAD_S", 0)

    assert "no chat has joined" in survey(site)
    peer.claim("src/a.py")


@pytest.mark.parametrize("is_loaded_again", [True, False])
def test_an_end_counts_only_if_the_thread_is_then_gone(site, peer, app_server, idle, is_loaded_again):
    idle.claim("src/a.py")
    survey(site)
    idle.end()
    peer.refused("claim", paths=["src/a.py"])
    if not is_loaded_again:
        app_server.threads.clear()

    site.advance(seconds=13)
    survey(site)

    assert peer.attempt("claim", me=peer.name, room=peer.room, paths=["src/a.py"]).refused == is_loaded_again
    assert record_of(idle).ending == ("" if is_loaded_again else "closed")


def test_a_slow_answer_from_before_the_thread_was_unloaded_does_not_undo_its_end(site, app_server, idle):
    def unload_and_let_time_pass(method):
        if method == "thread/loaded/list" and app_server.threads:
            app_server.threads.clear()
            site.advance(seconds=13)

    survey(site)
    idle.end()
    app_server.meanwhile = unload_and_let_time_pass

    survey(site)

    wait_until(lambda: survey(site) and record_of(idle).ending == "closed", "the chat to end")


def test_of_several_chats_a_clear_ends_only_the_one_whose_name_is_asked_for(site, app_server, idle, ember):
    other = app_server.load(site.chat("codex", ember, "other")).join()
    other.stop()
    successor = app_server.load(site.chat("codex", ember))
    successor.hook("SessionStart", source="clear")
    assert not record_of(idle).ended_at

    successor.join()

    assert record_of(idle).ended_at
    successor.refused("history", me="other")
    assert not record_of(other).ended_at


@pytest.mark.parametrize(("source", "age"), [("startup", 0), ("clear", 80)])
def test_a_new_window_or_a_clear_long_ago_takes_no_open_chats_name(site, app_server, codex, ember, source, age):
    app_server.load(codex, age=100).join().stop()
    newcomer = app_server.load(site.chat("codex", ember), age)

    newcomer.hook("SessionStart", source=source)

    assert "another chat" in newcomer.refused("history")
