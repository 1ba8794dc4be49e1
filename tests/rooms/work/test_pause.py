"""The rules of Pause. tests/meatproxy_site/board/test_pause_and_claims.py presses the buttons."""

import pytest

from rooms.home.refused import Refused
from rooms.models import Agent, Notice, Room
from rooms.work import pausing
from tests.claims.test_waiting import queue_up
from tests.support.cast import in_background
from tests.support.claims.shell import ask, news
from tests.support.entries import entries
from tests.support.waiting import PATIENCE, wait_until


def pause(agent, reason=""):
    return pausing.pause(Agent.objects.get(name=agent.name), reason)


def test_every_next_tool_call_of_a_paused_agent_is_refused_with_the_reason(claude, codex):
    claude.join(), codex.join()
    pause(claude, "wrong\nbranch")
    in_subagent = claude.try_edit("src/a.py", agent_id="sub1")
    under_another_name = claude.attempt("send", me="other", room="launch", text="hi")
    for refusal in (ask(claude, "ls"), news(claude), claude.try_edit("src/a.py"), in_subagent, under_another_name):
        assert refusal.refused
        assert "the human has paused you (wrong branch). Call no other tool and end your turn" in refusal
    assert ask(codex, "ls") == ""


def test_history_shows_a_paused_agent_as_paused(claude, codex):
    pause(claude.join())
    assert "Here: claude (paused, main), codex (busy, main)." in codex.call("history")


def test_a_rooms_pause_spares_other_rooms_and_everythings_spares_no_chat(site, claude, ember):
    elsewhere, stranger = site.chat("codex", ember), site.chat("claude", ember, "stranger")
    elsewhere.room = "launch"
    claude.join(), elsewhere.join()
    pausing.pause(Room.objects.get(label="ember"))
    assert [news(chat).refused for chat in (claude, elsewhere, stranger)] == [True, False, False]
    assert "has paused ember, so nobody can join" in stranger.refused("send", text="hi")
    pausing.pause(None)
    assert [news(chat).refused for chat in (claude, elsewhere, stranger)] == [True, True, True]
    assert "Resume on the board" in stranger.try_edit("src/a.py")


def test_a_pause_ends_the_calls_that_the_agent_has_parked(claude, codex):
    codex.claim("src/a.py")
    parked = [claude.park(), queue_up(claude, "src/a.py")]
    pause(claude)
    assert all("has paused you" in call.result(PATIENCE) for call in parked)


def test_mail_and_claims_keep_however_long_the_pause_lasts(site, claude, codex):
    claude.claim("src/a.py", minutes=10)
    paused = pause(claude)
    assert "paused" in codex.send("are you there?", to="claude")
    site.advance(hours=3)
    assert codex.try_edit("src/a.py").refused
    site.advance(minutes=9)
    pausing.resume(paused)
    site.advance(minutes=9)
    assert codex.try_edit("src/a.py").refused
    assert "are you there?" in claude.read().texts


def test_resume_wakes_the_agent_and_gives_it_the_persons_message(claude):
    claude.join()
    pausing.resume(pause(claude), "sam", "use the main branch")
    assert Notice.objects.get().wakes
    assert "the human has resumed you" in news(claude)
    assert "sam (human) -> claude: use the main branch" in claude.read()


def test_resuming_a_room_leaves_an_agents_own_pause_standing(claude, codex):
    claude.join(), codex.join()
    pause(claude)
    assert [agent.name for agent in pausing.resume(pausing.pause(Room.objects.get()))] == ["codex"]
    assert [news(chat).refused for chat in (claude, codex)] == [True, False]


def test_resuming_everything_does_not_wake_an_agent_that_fell_silent_long_before(site, claude, codex):
    claude.join()
    site.advance(hours=2)
    codex.join()
    assert [agent.name for agent in pausing.resume(pausing.pause(None))] == ["codex"]


def test_pausing_or_resuming_twice_is_the_same_as_once(claude):
    claude.join()
    first, second = pause(claude, "lunch"), pause(claude)
    assert second.reason == "lunch"
    assert [len(pausing.resume(each, "sam", "go")) for each in (first, second)] == [1, 0]
    assert claude.read().texts == ["go"]


def test_a_resume_whose_message_is_refused_resumes_nobody(claude):
    claude.join()
    with pytest.raises(Refused, match="bytes"):
        pausing.resume(pause(claude), "sam", "x" * 40_000)
    assert news(claude).refused


def test_an_agent_without_hooks_is_still_refused_by_the_tools(site, claude, ember):
    bot = site.agent("bot", ember)
    bot.claim(ember / "src"), claude.join()
    pause(bot)
    assert "has paused you" in bot.refused("send", text="hi")
    assert "has paused you" in bot.refused("release", room=None)
    assert [agent.is_hooked for agent in Agent.objects.order_by("name")] == [False, True]


def test_an_agent_paused_again_is_not_told_that_it_was_resumed(claude):
    claude.join()
    pausing.resume(pause(claude))
    pause(claude)
    assert claude.hook("PostToolUse", tool_name="Read") == ""


def test_resuming_everything_wakes_the_chats_that_it_stopped_and_leaves_the_rest_alone(site, ember):
    stopped, untouched = (site.chat("claude", ember, name) for name in ("stopped", "untouched"))
    untouched.prompt("hello")
    paused = pausing.pause(None)
    assert stopped.try_edit("src/a.py").refused
    assert untouched.stop() == ""
    held = in_background(stopped.stop)
    with pytest.raises(TimeoutError):
        held.result(1)
    pausing.resume(paused, "sam", "use the main branch")
    assert held.result(PATIENCE).splitlines() == [
        "Meat Proxy: the human has resumed you. Go on with your work.",
        "Meat Proxy: the human says: use the main branch",
    ]
    assert (stopped.try_edit("src/a.py"), untouched.prompt("hello")) == ("", "")


def test_a_pause_under_one_name_ends_what_the_chat_has_parked_under_another(claude):
    claude.join()
    parked = in_background(claude.attempt, "wait", me="claude", room="launch", timeout=600)
    wait_until(lambda: Agent.objects.exclude(listening_until=None).exists(), "the wait")
    pausing.pause(Room.objects.get(label="ember"))
    assert "has paused you" in parked.result(PATIENCE)


@pytest.mark.parametrize("target", ["agent", "room", "everything"])
def test_the_message_of_a_resume_waits_for_the_next_chat_of_a_name_whose_chat_ended(site, claude, codex, ember, target):
    claude.join()
    paused = pausing.pause({"agent": Agent.objects.get(), "room": Room.objects.get(), "everything": None}[target])
    claude.end()
    pausing.resume(paused, "sam", "use the main branch")
    site.configure(max_turns=0)
    for number in range(25):  # More than a newcomer catches up on.
        codex.send(f"chatter {number}", to="human")
    successor = site.chat("claude", ember)
    assert successor.read().texts == ["use the main branch"]
    assert successor.read().texts == []


def test_who_says_paused_and_not_busy(site, claude, codex):
    claude.join(), claude.prompt("work")
    assert entries(site)["claude"]["state"] == "busy"
    pause(claude)
    assert entries(site)["claude"]["state"] == "paused"
    assert "(claude, paused" in codex.call("who", me=None)
