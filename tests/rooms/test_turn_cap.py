import re

import httpx
import pytest

from bridge.transcripts import prompts
from rooms.mail import kept
from rooms.models import Exchange, Message
from rooms.needs import registry
from tests.support.cast import in_background, sample
from tests.support.waiting import PATIENCE, wait_until


def test_the_last_turns_carry_a_warning_and_then_only_done_is_taken(claude, codex):
    notes = [(claude, codex)[turn % 2].send(f"turn {turn}") for turn in range(1, 13)]
    assert ["wrap up soon" in note for note in notes] == [False] * 9 + [True] * 3
    assert "[turn 10/12: wrap up soon]" in notes[9]
    assert "turn cap reached in ember (12/12)" in claude.refused("send", text="one more")
    assert "The exchange is closed" in claude.send("DONE shipped")
    assert "wrap up" not in codex.send("a new task")


@pytest.fixture
def capped(site, claude, codex):
    """Claude leads, Codex works, and the exchange has no turn left."""
    site.configure(max_turns=2)
    codex.join()
    claude.send("brief", to="codex"), claude.send("one more thing", to="codex"), codex.read()


def keep_going(site):
    """Press the button of the cap's card."""
    with httpx.Client(base_url=site.url, follow_redirects=True, timeout=PATIENCE) as person:
        person.get(site.sign_in_link())
        button = re.search(r'hx-post="([^"]*keep-going[^"]*)"', person.get("/rooms/ember/").text)[1]
        token = next(value for name, value in person.cookies.items() if "csrf" in name)
        person.post(button, headers={"X-CSRFToken": token}).raise_for_status()


def test_a_message_from_the_human_resets_the_cap(site, claude, ember):
    site.configure(max_turns=1)
    claude.send("one")
    site.say_as_human(ember, "Keep going")
    assert "turn 1/1" in claude.send("two")


@pytest.mark.parametrize("typed", ["go on", "<ide_selection>x = 1</ide_selection>\nfix this", "/meat-proxy listen"])
def test_a_prompt_typed_into_a_members_chat_starts_a_fresh_exchange(capped, codex, typed):
    codex.prompt(typed)
    assert "turn 1/2" in codex.send("report")


@pytest.mark.parametrize(
    "prompt",
    [
        *(sample("claude", f"user_prompt_submit_{name}")["prompt"] for name in ("peer", "rewake", "quota_auto_resume")),
        'Meat Proxy: 1 new message for you. Read with wait(me="codex", room="ember", timeout=0).',
        prompts.seal(7, "claude", "go on"),
        "<hook_prompt>go on</hook_prompt>",
        "",
    ],
)
def test_a_prompt_that_nobody_typed_leaves_the_cap(capped, codex, prompt):
    codex.prompt(prompt)
    assert "turn cap" in codex.refused("send", text="report")


def test_a_prompt_in_a_subagent_or_in_a_chat_that_is_no_member_leaves_the_cap(site, capped, codex, ember):
    codex.hook("UserPromptSubmit", prompt="go on", agent_id="sub1")
    site.chat("claude", ember, "stranger").prompt("go on")
    assert "turn cap" in codex.refused("send", text="report")


def test_a_prompt_begins_no_exchange_where_none_is_under_way(claude, codex):
    claude.send("brief"), claude.send("DONE")
    claude.prompt("thanks")
    assert "No exchange was open" in codex.send("DONE")


@pytest.mark.parametrize("to", ["claude", "", "#ember", "claude@ember"])
@pytest.mark.parametrize("way_on", ["message", "button", "prompt", "done"])
def test_a_refused_report_is_delivered_once_by_the_next_exchange(site, capped, claude, codex, ember, to, way_on):
    for key in ("first", "retry"):
        refusal = codex.refused("send", text="report", to=to, key=key)
        assert ("is kept" in refusal, "DONE" in refusal) == (True, False)
    assert "report" not in claude.read().texts
    {
        "message": lambda: site.say_as_human(ember, "go on"),
        "button": lambda: keep_going(site),
        "prompt": lambda: claude.prompt("go on"),
        "done": lambda: (claude.send("DONE"), claude.send("next")),
    }[way_on]()
    assert "Already sent" in codex.send("report", to=to)
    assert claude.read().texts.count("report") == 1
    site.say_as_human(ember, "and on")
    assert claude.read().texts == ["and on"]


def test_a_kept_message_is_still_a_reply_and_still_expires(site, capped, claude, codex, ember):
    brief = Message.objects.get(text="brief").pk
    codex.refused("send", text="answer", reply_to=brief, kind="handoff", key="k")
    codex.refused("send", text="only of use now", expires_s=60)
    site.advance(minutes=2)
    claude.prompt("go on")
    assert claude.read().splitlines()[0].endswith(f"codex -> claude [handoff, re #{brief}]: answer")
    assert "replied" in claude.call("message_status", id=brief, room=None)
    assert "under the same key" in codex.send("answer", reply_to=brief, kind="handoff", key="k")
    assert not Message.objects.filter(text="only of use now")


def test_what_a_newcomer_or_another_room_sends_at_the_cap_is_kept_too(site, capped, claude, ember):
    site.agent("newcomer", ember).refused("send", text="first call", to="claude")
    (visitor := site.chat("codex", ember, "visitor")).room = "api"
    visitor.refused("send", text="from afar", to="claude@ember")
    visitor.prompt("go on")
    assert claude.read().texts == ["first call", "from afar"]


def test_a_message_is_kept_when_the_hourly_limit_is_reached_as_well(site, capped, codex):
    site.configure(max_per_hour=2)
    assert "is kept" in codex.refused("send", text="report")


def test_an_agent_that_goes_on_sending_is_told_that_no_more_is_kept(capped, claude, codex):
    refusals = [codex.refused("send", text=f"try {number}") for number in range(kept.MOST + 1)]
    assert ["not kept" in refusal for refusal in refusals] == [False] * kept.MOST + [True]
    claude.prompt("go on")
    assert len(claude.read().texts) == kept.MOST


@pytest.mark.parametrize("filters", [{}, {"sender": "codex"}, {"kind": "handoff"}])
def test_whoever_waits_is_told_of_the_cap_once(site, capped, claude, codex, ember, filters):
    parked = [each.park(**filters) for each in (claude, site.agent("other", ember).join())]
    codex.refused("send", text="report", to="claude")
    assert all("A message from codex is kept" in each.result() for each in parked)
    codex.refused("send", text="a correction", to="claude")
    later = claude.read(**filters)
    assert later.texts == []
    assert "The turn cap is reached (2/2)" in later


def test_a_lead_that_is_held_at_the_end_of_its_turn_is_told_of_the_cap(capped, claude, codex):
    stop = in_background(claude.stop)
    wait_until(claude.is_listening, "the hold")
    codex.refused("send", text="report")
    assert "The turn cap is reached" in stop.result()


def test_the_cap_waits_for_the_person_however_long_they_are_away(site, capped, claude, codex):
    codex.refused("send", text="report")
    site.advance(days=3)
    assert [need.kind for need in registry.current()].count("cap") == 1
    keep_going(site)
    assert "cap" not in [need.kind for need in registry.current()]
    assert all("new message" in chat.hook("PostToolUse", tool_name="Read") for chat in (claude, codex))
    assert claude.read().texts == ["report", "Keep going."]


def test_raising_the_limit_delivers_what_was_kept_with_the_next_message(site, capped, claude, codex):
    codex.refused("send", text="report")
    site.configure(max_turns=10)
    codex.send("and more")
    assert claude.read().texts == ["report", "and more"]


def test_senders_at_once_cannot_overrun_the_cap(site):
    senders = [site.agent(f"agent{number}") for number in range(30)]
    calls = [in_background(each.attempt, "send", me=each.name, room="ember", text="hi", wait=False) for each in senders]
    assert sum(not call.result().refused for call in calls) == Message.objects.filter(kind="msg").count() == 12


@pytest.mark.parametrize(
    ("text", "closes"),
    [
        *((text, True) for text in ("DONE", "DONE: shipped", "**DONE** shipped", "\n  DONE.", "__DONE__", "# DONE")),
        *((text, False) for text in ("Done with step 1", "done", "DONE_FLAG is set", "DONE.md is stale", "Not DONE")),
    ],
)
def test_done_is_a_first_word_in_capitals(site, text, closes):
    lead = site.agent("lead")
    lead.send("start")
    assert ("closed" in lead.send(text)) == closes


def test_done_never_waits_and_frees_the_senders_claims_then_the_recipients(site, claude, codex, ember):
    bystander = site.chat("claude", ember, "bystander")
    claude.claim("src/a.py")
    codex.claim("src/b.py")
    claude.send("review please", to="codex")
    assert "Your claims are freed" in claude.call("send", text="DONE", to="codex", timeout=600)
    assert [bystander.try_edit(path).refused for path in ("src/a.py", "src/b.py")] == [False, True]
    assert "Your claims are freed" in codex.read()
    assert not bystander.try_edit("src/b.py").refused


def test_a_done_with_no_open_exchange_wakes_nobody(site, home):
    lead, worker = site.agent("lead"), site.agent("worker")
    worker.claim(str(home / "a.py"))
    parked = worker.park()
    assert "nobody is woken" in lead.send("DONE")
    assert worker.is_listening()
    lead.send("news")
    assert parked.result().texts == ["DONE", "news"]
    assert "a.py (worker" in lead.call("history")


def test_acks_are_free_and_wake_nobody(site):
    site.configure(max_turns=2)
    lead, worker = site.agent("lead"), site.agent("worker").join()
    parked = lead.park("send", text="do it")
    for _ in range(3):
        worker.send("seen", kind="ack")
    assert lead.is_listening()
    worker.send("did it")
    assert parked.result().texts == ["seen", "seen", "seen", "did it"]


def test_an_exchange_closes_after_half_an_hour_of_silence(site, claude):
    claude.send("one")
    site.advance(minutes=31)
    claude.send("two")
    assert list(Exchange.objects.order_by("pk").values_list("ending", flat=True)) == ["silence", ""]


def test_the_hourly_limit_stops_a_loop_through_done_but_lets_an_exchange_close(site, claude, codex):
    site.configure(max_per_hour=3)
    claude.send("again")
    codex.send("DONE")
    site.advance(minutes=20)
    claude.send("again")
    codex.send("DONE")
    assert "try again in 40m" in claude.refused("send", text="again")
    assert "3 agent messages for this hour" in claude.refused("send", text="DONE")
    site.advance(minutes=41)
    claude.send("again")


def test_whoever_waits_is_told_once_that_the_hourly_limit_refused_a_report(site, claude, codex):
    site.configure(max_per_hour=1)
    claude.send("brief", to=codex.join().name)
    parked = claude.park(sender="codex")

    assert "neither sent nor kept" in codex.refused("send", text="report", to="claude")
    assert "One from codex was refused" in parked.result()
    codex.refused("send", text="report", to="claude")
    assert claude.read().texts == []


def test_zero_lifts_both_limits(site):
    site.configure(max_turns=0, max_per_hour=0)
    lead = site.agent("lead")
    assert not any("wrap up" in lead.send("on and on") for _ in range(14))
