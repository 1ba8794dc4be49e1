"""Claude's routes, with a stand-in for the client."""

import json
import os
import subprocess
import time

import pytest

from rooms.mail import notices
from rooms.models import Agent, Delivery
from rooms.work import pausing
from tests.support.cast import in_background
from tests.support.waiting import PATIENCE, wait_until
from tests.support.waking.players import notice
from tests.support.waking.stand_ins import BASH, in_a_terminal, inbox_of, record_of, start_waiter, survey


@pytest.fixture
def idle(claude, peer):
    assert in_a_terminal(claude).join().stop() == ""
    return claude


@pytest.fixture
def registry_entry(home, claude):
    """Writes what Claude's process says of itself."""
    file = home / ".claude" / "sessions" / f"{os.getpid()}.json"
    file.parent.mkdir(parents=True)
    claude.environment["CLAUDE_PID"] = str(os.getpid())
    entry = {"pid": os.getpid(), "sessionId": claude.session_id, "startedAt": time.time() * 1000}

    def write(status, **fields):
        file.write_text(json.dumps(entry | {"status": status} | fields))
        os.utime(file, ns=(time.time_ns(),) * 2)  # The file system's own clock is coarser.

    return write


def test_only_the_newest_waiter_wakes_the_chat_and_only_once(peer, idle):
    older, newer = start_waiter(idle), start_waiter(idle)
    assert older.result(PATIENCE) == ""
    assert idle.hook_output("UserPromptSubmit", "rewake") == ""

    peer.send("look at this")

    assert notice("claude") in (woken := newer.result(PATIENCE))
    assert notice("claude") not in idle.hook("UserPromptSubmit", prompt=woken)
    assert idle.hook("Stop", stop_hook_active=True) == ""
    again = start_waiter(idle)
    peer.send("and this")
    assert notice("claude", 1) in again.result(PATIENCE)
    assert idle.read().texts == ["look at this", "and this"]


def test_a_chat_that_never_joined_or_runs_headless_gets_no_waiter(site, peer, claude, ember):
    bystander = in_a_terminal(site.chat("claude", ember, "bystander"))
    peer.send("hello everyone")

    assert bystander.stop() == bystander.hook_output("Stop", "rewake") == ""
    assert claude.join().hook_output("Stop", "rewake") == ""


def test_a_waking_notice_wakes_a_chat_that_has_not_joined(peer, claude):
    in_a_terminal(claude).call("history", me=None)
    claude.stop()
    waiter = start_waiter(claude)

    notices.tell(record_of(claude), "This can wait.")
    notices.tell(record_of(claude), "Your reply has come.", wakes=True)

    assert waiter.result(PATIENCE) == "Meat Proxy: Your reply has come."
    assert claude.hook("UserPromptSubmit", prompt="") == "Meat Proxy: This can wait."


def test_acks_and_a_done_with_no_exchange_wake_nobody(peer, idle):
    waiter = start_waiter(idle)

    for text, kind in (("ok", "ack"), ("DONE", "msg"), ("real news", "msg")):
        peer.send(text, kind=kind)

    assert notice("claude", 1) in waiter.result(PATIENCE)
    assert Delivery.objects.get(woke=True).message.text == "real news"


def test_a_chat_that_has_long_been_idle_is_still_woken_by_a_broadcast(site, peer, idle):
    waiter = start_waiter(idle)
    site.advance(minutes=31)

    peer.send("to everyone")

    assert notice("claude", 1) in waiter.result(PATIENCE)
    assert Delivery.objects.get(woke=True).message.text == "to everyone"


def test_a_paused_chat_is_woken_for_its_mail_only_after_resume(peer, idle):
    waiter = start_waiter(idle)
    pause = pausing.pause(Agent.objects.get(name="claude"))
    peer.send("while paused")

    pausing.resume(pause)

    woken = waiter.result(PATIENCE)
    assert pausing.RESUMED in woken
    assert notice("claude") in woken


def test_a_paused_headless_chat_is_held_until_resume(site, peer, claude):
    claude.join().send("start")
    peer.send("DONE")
    claude.read()
    pause = pausing.pause(Agent.objects.get(name="claude"))
    held = in_background(claude.stop)
    wait_until(lambda: Agent.objects.get(name="claude").is_listening, "the hold")

    pausing.resume(pause)

    assert pausing.RESUMED in held.result(PATIENCE)


def test_a_clear_retires_the_waiter_even_if_its_session_end_was_missed(site, peer, claude, ember, registry_entry):
    waiter = start_waiter(in_a_terminal(claude).join())
    successor = site.chat("claude", ember)
    successor.environment = claude.environment

    successor.hook("SessionStart", source="clear")

    assert waiter.result(PATIENCE) == ""
    successor.join()
    registry_entry("idle", sessionId="one that no hook has reported")
    assert "no chat has joined" in survey(site)


def test_a_chat_that_stays_busy_is_woken_once_when_its_turn_ends(site, peer, claude, registry_entry):
    registry_entry("busy")
    waiter = start_waiter(in_a_terminal(claude).join())
    peer.send("when you can")

    site.advance(seconds=60)
    survey(site)

    assert not Delivery.objects.get().woke
    claude.stop()
    assert notice("claude") in waiter.result(PATIENCE)
    assert Delivery.objects.get().status == "queued"


@pytest.mark.parametrize(("status", "state"), [("shell", "idle"), ("busy", "busy"), ("dreaming", "unknown")])
def test_a_status_is_shown_for_what_it_is_and_never_guessed_at(site, registry_entry, status, state):
    registry_entry(status)

    assert [chat["state"] for chat in site.api("discover", "token").json()["chats"]] == [state]


@pytest.mark.parametrize("after_esc", ["idle", "shell"])
def test_esc_is_not_undone_by_older_mail(site, peer, claude, registry_entry, after_esc):
    registry_entry("busy")
    waiter = start_waiter(in_a_terminal(claude).join())
    peer.send("before")
    registry_entry(after_esc)

    peer.send("after")

    assert notice("claude", 1) in waiter.result(PATIENCE)
    assert notice("claude", 1) in claude.hook("PostToolUse", **BASH)
    assert claude.read().texts == ["before", "after"]


def test_a_chat_that_may_have_been_interrupted_is_woken_if_no_hook_comes_by(peer, claude):
    waiter = start_waiter(in_a_terminal(claude).join())

    peer.send("are you there?")

    assert notice("claude") in waiter.result(PATIENCE)


@pytest.mark.parametrize(
    ("modes", "stated"),
    [(["default"], ' from-mode="prompting"'), (["default", "bypassPermissions"], ' from-mode="bypass"'), ([], "")],
)
def test_the_inbox_is_told_the_senders_true_permission_class(site, peer, claude, ember, home, modes, stated):
    with inbox_of(claude, home / "inbox") as receive:
        in_a_terminal(claude).join()
        for number, mode in enumerate(modes):
            sender = site.chat("codex", ember, f"sender{number}")
            sender.permission_mode = mode
            sender.send("their own words", to="claude")
        if not modes:
            site.say_as_human(ember, "their own words")
        claude.stop()
        site.advance(seconds=3)
        frame = receive()

    assert frame["session_id"] == claude.session_id
    assert f'from-name="meat-proxy"{stated}>' in frame["message"]["content"]
    assert "their own words" not in frame["message"]["content"]


def test_routes_that_start_no_turn_are_given_up_one_by_one_and_lose_nothing(site, peer, claude, home, registry_entry):
    registry_entry("idle")
    with inbox_of(claude, home / "inbox") as receive:
        in_a_terminal(claude).join().stop()
        waiter = start_waiter(claude)
        peer.send("first")
        waiter.result(PATIENCE)
        site.advance(seconds=11)
        assert "the rewake route failed for claude@ember, now woken through the inbox socket" in survey(site)

        peer.send("second")
        receive()
        site.advance(seconds=11)
        assert "the inbox route failed for claude@ember, now woken only by the Stop hold" in survey(site)

    assert {delivery.status for delivery in Delivery.objects.filter(agent__name="claude")} == {"queued"}
    assert "nobody is listening" in peer.send("third")
    assert notice("claude", 2) in claude.hook("UserPromptSubmit", prompt="typed by the person")
    assert claude.stop().texts == ["first", "second", "third"]


def test_a_notice_that_the_person_approves_late_clears_the_fault(site, peer, claude, home, registry_entry):
    registry_entry("idle")
    with inbox_of(claude, home / "inbox") as receive:
        in_a_terminal(claude).join().stop()
        site.advance(seconds=3)
        peer.send("held for approval")
        posted = receive()["message"]["content"]
        site.advance(seconds=11)
        assert "failed" in survey(site)

        assert notice("claude") not in claude.hook("UserPromptSubmit", prompt=posted)

        assert "failed" not in survey(site)


def test_an_inbox_that_is_no_socket_is_not_written_to(site, peer, claude, home):
    (file := home / "inbox").write_text("")
    claude.environment["CLAUDE_CODE_MESSAGING_SOCKET"] = str(file)
    in_a_terminal(claude).join().stop()
    site.advance(seconds=3)

    peer.send("hello")

    wait_until(lambda: "is not a socket" in survey(site), "the fault")
    assert start_waiter(claude).result(PATIENCE).startswith(notice("claude"))


def test_a_headless_chat_that_outlives_its_turn_is_woken_through_its_inbox(site, peer, claude, home):
    site.configure(hook_wait=0)
    with inbox_of(claude, home / "inbox") as receive:
        claude.hook("UserPromptSubmit", prompt="join")
        assert "Call wait again" in claude.read()
        claude.stop()
        site.advance(seconds=4)
        survey(site)

        peer.send("still there?")

        assert notice("claude") in receive()["message"]["content"]


def test_the_waiter_of_a_killed_claude_does_not_take_the_resumed_chats_wake_up(peer, claude):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
        claude.environment["CLAUDE_PID"] = str(process.pid)
        in_a_terminal(claude).join().stop()
        orphan = start_waiter(claude)
        claude.environment["CLAUDE_PID"] = str(os.getpid())
        claude.hook("SessionStart", source="resume")

    peer.send("welcome back")

    assert orphan.result(PATIENCE) == ""
    assert notice("claude") in start_waiter(claude).result(PATIENCE)


def test_the_sender_learns_at_once_that_a_killed_chat_is_not_listening(peer, claude):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
        claude.environment["CLAUDE_PID"] = str(process.pid)
        claude.join()

    assert "nobody is listening" in peer.send("hello?", to="claude")
