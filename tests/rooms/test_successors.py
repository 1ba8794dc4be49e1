"""When a name passes to another chat, nothing of the last one's reaches it, and nothing vanishes without a word."""

import pytest

from rooms.members import chats
from rooms.models import Chat
from rooms.work import pausing
from tests.rooms.test_chat_state import row_of
from tests.rooms.test_own_name import as_subagent
from tests.support.stdio import Shim

TAKING = [{"tool": "history", "me": "claude"}, {"tool": "rename", "name": "claude"}]
either_way = pytest.mark.parametrize("taking", TAKING, ids=lambda taking: taking["tool"])


@pytest.fixture
def lead(site, ember):
    return site.chat("codex", ember, "lead").join()


@pytest.fixture
def successor(site, ember):
    return site.chat("claude", ember, "new")


@either_way
def test_the_sender_of_an_unread_brief_is_told_and_so_is_the_next_chat(claude, lead, successor, taking):
    claude.join()
    brief = lead.send("Add the limiter", to="claude")
    claude.end()
    lead.read()
    parked = lead.park(sender="claude")

    told = successor.call(**taking)

    assert f"The last chat named claude left #{brief.id} unread." in told
    assert f"claude is another chat now, and does not get your #{brief.id}." in parked.result()
    lead.send("Add the limiter", to="claude")
    assert successor.read(me=None).texts == ["Add the limiter"]


def test_nobody_is_troubled_about_mail_that_asked_for_nothing(site, claude, lead, successor):
    claude.join()
    lead.send("soon stale", to="claude", expires_s=60)
    lead.send("seen", to="claude", kind="ack")
    lead.send("DONE", to="claude")
    claude.end()
    site.advance(minutes=2)

    successor.call("history", me="claude")

    assert lead.read().texts == []


@either_way
def test_an_ask_that_goes_with_its_chat_is_named_to_the_next_and_in_the_transcript(claude, lead, successor, taking):
    ask = claude.call("session_ask", text="By user or by key?")
    claude.end()

    assert f"left its ask #{ask.id} unanswered" in successor.call(**taking)
    assert f"left its ask #{ask.id} unanswered" in lead.call("history")


@either_way
def test_what_the_cap_kept_for_one_chat_does_not_reach_the_next(site, claude, lead, successor, taking):
    site.configure(max_turns=1)
    claude.send("one", to="lead")
    lead.refused("send", text="for the first", to="claude")
    claude.end()
    lead.refused("send", text="for whoever comes", to="claude")

    successor.call(**taking)
    lead.prompt("go on")

    assert successor.read(me=None).texts == successor.read(me=None, after=0).texts == ["for whoever comes"]
    assert "does not get your" in lead.read()
    assert "for the first" in lead.call("history")
    assert lead.send("for the first", to="claude").startswith("Sent")


@either_way
def test_a_kept_report_outlives_its_senders_name(site, claude, lead, successor, taking):
    site.configure(max_turns=1)
    lead.send("go", to=claude.join().name)
    claude.refused("send", text="my report", to="lead", key="k")
    claude.end()

    successor.call(**taking)
    lead.prompt("go on")

    assert "my report" in lead.read().texts
    successor.send("another", me=None, to="lead", key="k")


@pytest.mark.parametrize("business", ["ask", "report", "the human's mail", "pause", "silence"])
def test_a_chat_that_gives_no_name_never_wipes_out_what_another_left(site, claude, successor, ember, business):
    claude.join()
    match business:
        case "ask":
            claude.call("session_ask", text="By user or by key?")
        case "report":
            claude.call("session_update", task="Limiter", status="working")
        case "the human's mail":
            site.say_as_human(ember, "Use the key", to="claude")
        case "pause":
            pausing.pause(row_of(claude).agents.get())
    site.advance(minutes=31) if business == "silence" else claude.end()

    assert successor.call("history", me=None, room=None).endswith("You go by claude-2@ember.")
    assert "you are claude in" in claude.hook("SessionStart", source="resume")


@pytest.mark.parametrize(
    ("status", "ending", "days"),
    [("done", Chat.Ending.CLOSED, 0), ("working", Chat.Ending.CLEARED, 0), ("working", Chat.Ending.DIED, 5)],
)
def test_but_the_usual_name_comes_free_again(site, claude, successor, status, ending, days):
    claude.call("session_update", task="Limiter", status=status)
    chats.end(row_of(claude), ending)
    site.advance(days=days)

    assert successor.call("history", me=None, room=None).endswith("You go by claude@ember.")


def test_a_client_behind_a_shim_finds_its_handle_and_the_mail_that_came_while_it_was_closed(site, lead, ember):
    with Shim(site, ember, client="cursor") as first:
        first.call("session_update", task="Limiter", status="working")
    chats.end(Chat.objects.get(client="cursor"), Chat.Ending.DIED)
    Chat.objects.filter(client="cursor").update(session_id="of a process that is gone")
    lead.send("when you are back", to="cursor:main")

    with Shim(site, ember, client="cursor") as second:
        assert second.call("wait", timeout=0).texts == ["when you are back"]


def test_a_name_that_a_subagent_used_first_is_the_chats_own_once_it_uses_it(site, claude, lead):
    as_subagent(claude, "a1", "history", me="claude")
    claude.claim("src/a.py")
    lead.end()

    assert "You have claimed: src/a.py" in claude.hook("SessionStart", source="compact")
    assert "this chat is claude" in claude.refused("wait", me="lead", timeout=0)
