"""Whatever a client does to a chat, it goes on as the same agent, or is told what it has lost before it edits."""

import json
import uuid

import pytest

from bridge.clients.claude.folders import settings_folder
from claims.guard import trespasses
from rooms.members import chats
from rooms.models import Chat
from rooms.work import pausing, retiring
from tests.rooms.test_chat_state import in_a_process, row_of


@pytest.fixture(params=["claude", "codex"])
def dev(request, site, ember):
    chat = site.chat(request.param, ember, "dev")
    chat.claim("src/a.py")
    return chat


@pytest.fixture
def other(site, ember):
    return site.chat("codex", ember, "other").join()


def in_the_background(session_id, **facts):
    """What Claude Code records before it starts a chat there."""
    job = settings_folder() / "jobs" / session_id[:8]
    job.mkdir(parents=True)
    (job / "state.json").write_text(json.dumps({"sessionId": session_id, **facts}))


def copy_of(site, chat):
    copy = site.chat(chat.client, chat.room, chat.name)
    copy.environment = dict(chat.environment)
    return copy


def is_the_holder(chat, other):
    return not chat.try_edit("src/a.py").refused and other.try_edit("src/a.py").refused


def test_a_chat_that_ends_and_is_resumed_has_all_that_it_had(dev, other):
    dev.call("session_update", task="Limiter", status="blocked", role="worker", ask={"text": "Which key?"})
    other.send("before", to="dev")
    dev.end()
    other.send("meanwhile", to="dev")

    told = dev.hook("SessionStart", source="resume")

    assert all(fact in told for fact in ("you are dev", "role is worker", "claimed: src/a.py", "Which key?"))
    assert is_the_holder(dev, other)
    assert dev.read(me=None, room=None).texts == ["before", "meanwhile"]


@pytest.mark.parametrize("meanwhile", ["taken", "expired"])
def test_it_is_told_of_a_claim_that_it_lost_meanwhile(site, dev, other, meanwhile):
    dev.claim("src/b.py", minutes=120)
    dev.end()
    other.claim("src/a.py") if meanwhile == "taken" else site.advance(minutes=21)

    told = dev.hook("SessionStart", source="resume")

    assert "you lost your claim on src/a.py." in told
    assert "You have claimed: src/b.py." in told


def test_an_edit_that_comes_before_the_news_is_refused_once(site, dev, ember):
    dev.end()
    site.chat("codex", ember, "dev").join()

    refusal = dev.try_edit("src/a.py")

    assert refusal.refused
    assert "no longer dev in ember" in refusal
    assert "lost your claim on src/a.py" in refusal
    assert not dev.try_edit("src/a.py").refused


def test_without_hooks_the_news_comes_with_its_next_call(site, codex, other):
    def call(tool, **arguments):
        return codex.post(tool, arguments, codex.meta(f"call_{uuid.uuid4().hex}"))

    call("claim", me="codex", room=codex.room, paths=["src/a.py"])
    chats.end(row_of(codex), Chat.Ending.VANISHED)
    other.claim("src/a.py")

    assert "lost your claim on src/a.py" in call("send", text="hello", to="nobody")
    assert "lost" not in call("wait", timeout=0)


@pytest.mark.parametrize("how", ["retired", "ended by the human"])
def test_a_resume_does_not_undo_what_the_human_did(dev, other, how):
    retiring.retire("dev", "ember", "") if how == "retired" else chats.end(row_of(dev), Chat.Ending.BY_HUMAN)
    dev.end()

    assert "you are dev" not in dev.hook("SessionStart", source="resume")
    assert "Here: other (busy, main).\nClaims: none" in other.call("history")


@pytest.mark.parametrize("old_one_ends", ["never", "first", "afterwards"])
def test_claude_is_the_same_agent_in_the_background(site, claude, other, old_one_ends):
    claude.claim("src/a.py")
    assert is_the_holder(claude, other)
    other.send("on its way", to="claude")
    moved = copy_of(site, claude)
    in_the_background(moved.session_id, movedFromSessionId=claude.session_id)

    if old_one_ends == "first":
        claude.end("prompt_input_exit")
        assert other.try_edit("src/a.py").refused
    assert "you are claude" in moved.hook("SessionStart", source="fork")
    if old_one_ends == "afterwards":
        claude.end("prompt_input_exit")

    assert is_the_holder(moved, other)
    assert moved.read().texts == ["on its way"]
    assert moved.session_id in claude.hook("SessionStart", source="resume")
    assert claude.try_edit("src/a.py").refused
    claude.read(me=None)
    claude.end()
    assert is_the_holder(moved, other)


def test_a_move_is_found_at_the_next_prompt_if_its_start_was_missed(site, claude, other):
    claude.claim("src/a.py")
    moved = copy_of(site, claude)
    in_the_background(moved.session_id, movedFromSessionId=claude.session_id)
    moved.environment["CLAUDE_JOB_DIR"] = "there"

    assert "you are claude" in moved.prompt("go on")
    assert is_the_holder(moved, other)


def test_a_branch_that_takes_over_the_window_is_the_same_agent(site, claude, other):
    with in_a_process(claude):
        claude.claim("src/a.py")
        branch = copy_of(site, claude)
        claude.end("resume")

        assert "you are claude" in branch.hook("SessionStart", source="fork")
        assert is_the_holder(branch, other)


def test_a_copy_is_told_that_name_and_claims_stay_with_the_original(site, dev):
    copy = copy_of(site, dev)

    assert "dev@ember (which has claimed src/a.py)" in copy.hook("SessionStart", source="fork")
    assert is_the_holder(dev, copy)
    assert "another chat" in copy.refused("wait", timeout=0)


def test_a_copy_of_a_chat_that_never_joined_is_left_alone(site, claude, ember):
    claude.claim("src/a.py")
    copy = site.chat("claude", ember)
    in_the_background(copy.session_id, forkParentSessionId=str(uuid.uuid4()))

    assert copy.hook("SessionStart", source="fork") == ""


def test_a_chat_at_work_for_over_half_an_hour_stays_a_full_member(site, dev, other, ember):
    for _ in range(2):
        site.advance(minutes=16)
        dev.try_command("make test")

    assert "dev (busy" in other.call("history")
    assert "another chat" in site.chat(dev.client, ember, "dev").refused("history")
    assert "Nobody else" not in other.send("to everyone")
    pause = pausing.pause(row_of(dev).agents.get().room)
    site.advance(minutes=45)
    pausing.resume(pause, "sam", "and go on")
    assert "the human has resumed you" in dev.prompt("")
    assert dev.read().texts == ["to everyone", "and go on"]


def test_an_idle_chat_whose_process_runs_keeps_its_name(site, claude, ember):
    with in_a_process(claude):
        claude.join()
        site.advance(hours=9)
        assert "another chat" in site.chat("claude", ember).refused("history")
    site.chat("claude", ember).join()


@pytest.mark.parametrize("taking", [{"tool": "history", "me": "dev"}, {"tool": "rename", "name": "dev"}], ids=str)
def test_the_next_chat_of_a_name_gets_only_what_came_while_nobody_had_it(site, dev, other, ember, taking):
    other.send("read", to="dev")
    dev.read()
    unread = other.send("unread", to="dev")
    dev.end()
    other.send("for whoever comes", to="dev")
    successor = site.chat("claude", ember, "new")

    successor.call(**taking)

    assert successor.read(me=None).texts == successor.read(me=None, after=0).texts == ["for whoever comes"]
    assert "dev: queued" not in other.call("message_status", room=None, id=unread.id)


def test_a_refusal_does_not_list_a_chat_that_has_just_died(site, claude, other, ember):
    site.agent("lead", ember).join()
    with in_a_process(claude):
        claude.join()

    assert "Here now: lead." in other.refused("send", text="hello", to="nobody")


def test_a_rule_looks_for_the_dead_only_in_its_own_room(site, claude, other, monkeypatch):
    with in_a_process(claude):
        claude.call("history", room="elsewhere")
        scopes, end_the_dead = [], chats.end_the_dead
        monkeypatch.setattr(chats, "end_the_dead", lambda **which: (scopes.append(which), end_the_dead(**which)))

        other.send("to everyone")
        other.call("rename", name="renamed")
        pausing.resume(pausing.pause(row_of(other).agents.get().room))

    assert len(scopes) >= 3
    assert not any(Chat.objects.filter(pk=row_of(claude).pk, **which).exists() for which in scopes)


@pytest.mark.parametrize("ending", [Chat.Ending.BY_HUMAN, Chat.Ending.CLEARED])
def test_the_unfinished_command_of_an_ended_chat_is_no_longer_suspected(dev, other, ending):
    other.try_command("./long-build.sh")
    assert trespasses.is_running(row_of(other).pk)

    chats.end(row_of(other), ending)

    assert not trespasses.is_running(row_of(other).pk)


def test_a_wait_that_claude_moves_to_the_background_gives_its_mail_once(claude, other):
    parked = claude.join().park(timeout=600)
    notice = [{"type": "text", "text": 'MCP tool "meat-proxy/wait" is still running after 120s.'}]

    told = claude.hook("PostToolUse", tool_name="mcp__meat-proxy__wait", tool_use_id="t", tool_response=notice)
    other.send("hello", to="claude")

    assert "you will be woken" in told
    assert parked.result().texts + claude.read().texts + claude.read().texts == ["hello"]


def test_so_does_one_that_had_its_mail_just_then(claude, other):
    claude.join().confirms = False
    other.send("hello", to="claude")

    claude.prompt(f"<task-notification>\n<status>completed</status>\n<result>{claude.read()}</result>")

    assert claude.read().texts == []
