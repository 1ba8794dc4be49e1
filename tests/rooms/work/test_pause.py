"""The rules of Pause. tests/meatproxy_site/board/test_pause_and_claims.py presses the buttons."""

import pytest

from rooms.home.refused import Refused
from rooms.models import Agent, Notice, Room
from rooms.work import pausing
from tests.claims.test_waiting import queue_up
from tests.support.claims.shell import ask, news
from tests.support.waiting import PATIENCE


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


def test_a_rooms_pause_spares_other_rooms_and_everythings_spares_only_chats_that_never_joined(site, claude, ember):
    elsewhere, stranger = site.chat("codex", ember), site.chat("claude", ember, "stranger")
    elsewhere.room = "launch"
    claude.join(), elsewhere.join()
    pausing.pause(Room.objects.get(label="ember"))
    assert [news(chat).refused for chat in (claude, elsewhere, stranger)] == [True, False, False]
    assert "has paused ember, so nobody can join" in stranger.refused("send", text="hi")
    pausing.pause(None)
    assert [news(chat).refused for chat in (claude, elsewhere, stranger)] == [True, True, False]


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
