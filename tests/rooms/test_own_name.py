"""A chat has one name in a room, need not give it, and is reminded of it."""

import json

import pytest

from tests.rooms.test_chat_state import in_a_process


@pytest.fixture(params=["claude", "codex"])
def chat(request, site, ember):
    """It gives neither a name nor a room."""
    return nameless(site, request.param, ember)


def nameless(site, client, folder):
    chat = site.chat(client, folder)
    chat.name = chat.room = None
    return chat


def as_subagent(chat, agent_id, tool, **arguments):
    payload = chat.payload
    chat.payload = lambda event, **fields: payload(event, agent_id=agent_id, **fields)
    try:
        return chat.attempt(tool, **arguments)
    finally:
        del chat.payload


def test_a_chat_that_gives_no_name_gets_a_free_one_and_is_told_once(site, chat, ember):
    second = nameless(site, chat.client, ember)
    assert chat.call("history").endswith(f"You go by {chat.client}@ember.")
    assert second.read().endswith(f"You go by {chat.client}-2@ember.")

    assert "go by" not in chat.send("hello", to=f"{chat.client}-2")
    assert f"{chat.client} -> {chat.client}-2: hello" in second.read()


def test_every_tool_knows_the_caller_and_its_room(site, chat):
    lead = site.agent("lead", "launch").join()
    chat.call("history", me="dev", room="launch")
    asked = lead.send("ready?", to="dev")

    assert chat.read().texts == ["ready?"]
    assert "acknowledged" in chat.call("message_ack", id=asked.id)
    assert "dev: acknowledged" in chat.call("message_status", id=asked.id)
    chat.claim("src")
    chat.call("session_update", task="Review", status="working")
    chat.call("session_ask", text="Which one?")
    chat.call("rename", name="reviewer")
    assert "Room launch" in chat.call("history")
    assert "src" in chat.call("release")
    chat.send("yes")
    assert "reviewer: yes" in lead.read()


def test_shell_verbs_know_the_caller_and_its_room(site, claude, ember):
    claude.call("history", me="dev", room="launch")
    lead = site.agent("lead", "launch").join()

    done = site.cli("send", "--no-wait", "hello", cwd=ember, env={"CLAUDE_CODE_SESSION_ID": claude.session_id})

    assert "in launch" in done.stdout, done.stderr
    assert "dev: hello" in lead.read()
    assert "me is missing" in site.cli("wait", cwd=ember).stderr


def test_a_chat_in_several_rooms_means_its_repositorys_or_is_asked_which(chat, ember):
    chat.read(room="launch")
    chat.read(room="docs")
    assert "several rooms: docs, launch" in chat.refused("send", text="hello")
    chat.read(room=str(ember))
    assert "in ember" in chat.send("hello")


def test_a_caller_that_is_no_known_chat_is_asked_for_both(site, ember):
    plain = site.agent("plain", ember)
    assert "me is missing" in plain.refused("wait", me=None, timeout=0)
    assert "room is missing" in plain.refused("wait", room=None, timeout=0)


def test_neither_a_look_nor_a_refused_call_joins(chat, codex):
    codex.call("history", me="lead")
    chat.call("history", room=codex.room)
    chat.refused("send", text="hello", to="nobody")
    assert "Here: lead (busy, main)." in codex.call("history", me="lead")


def test_a_chat_cannot_also_become_a_worker_that_has_died(site, chat, ember):
    worker = site.chat("claude", ember, "worker")
    chat.call("history", me="lead")
    with in_a_process(worker):
        worker.join()
        site.say_as_human(ember, "for the worker", to="worker")

    refusal = chat.refused("wait", me="worker", timeout=0)

    assert "this chat is lead in ember" in refusal
    assert chat.read().texts == []


def test_a_free_name_is_not_one_that_has_anothers_mail_waiting(site, chat, ember):
    gone, lead = site.chat(chat.client, ember), site.agent("lead", ember).join()
    gone.join().end()
    lead.send("for the one who left", to=chat.client)

    assert chat.read().endswith(f"You go by {chat.client}-2@ember.")


def test_a_subagent_may_have_a_name_of_its_own(site, chat, ember):
    lead = site.agent("lead", ember).join()
    chat.call("history", me="dev")
    assert not as_subagent(chat, "a1", "history", me="scout").refused

    as_subagent(chat, "a1", "send", text="one", wait=False)
    as_subagent(chat, "a2", "send", text="two", wait=False)
    chat.send("three")

    assert [line.split(" ", 1)[1] for line in lead.read().splitlines()] == ["scout: one", "dev: two", "dev: three"]


def test_a_subagents_shell_may_have_one_too(site, claude, ember):
    claude.join()
    shell = {"cwd": ember, "env": {"CLAUDE_CODE_SESSION_ID": claude.session_id}}
    assert "one name there" in site.cli("history", "--me", "scout", **shell).stderr

    command = {"command": "meat-proxy history --me scout"}
    claude.hook("PreToolUse", tool_name="Bash", tool_input=command, tool_use_id="toolu_1", agent_id="a1")

    assert "You are scout" in site.cli("history", "--me", "scout", **shell).stdout


@pytest.mark.parametrize("source", ["compact", "resume"])
def test_it_is_reminded_once_of_its_name_role_claims_and_ask(chat, source):
    chat.call("session_update", me="dev", task="Add the limiter", status="blocked", role="lead")
    chat.claim("src/a.py")
    chat.call("session_ask", text="By user or by key?")

    told = chat.hook("SessionStart", source=source)

    for fact in ("you are dev in the room ember", "role is lead", "Add the limiter", "src/a.py", "By user or by key?"):
        assert fact in told
    assert "you are dev" not in chat.prompt("go on")


@pytest.mark.parametrize("source", ["startup", "compact", "resume", "fork"])
def test_a_chat_that_never_joined_is_told_nothing(chat, source):
    assert chat.hook("SessionStart", source=source) == ""


def test_who_marks_the_caller_and_gives_each_checkout(site, claude, codex, ember):
    codex.join()
    listed = claude.join().call("who", me=None)

    assert "claude@ember (you, claude, " in listed
    assert "codex@ember (codex, " in listed
    assert listed.count(f"\n  checkout {ember}") == 2
    as_json = site.cli("who", "--json", cwd=ember, env={"CODEX_SESSION_ID": codex.session_id}).stdout
    assert [each["name"] for each in json.loads(as_json)["sessions"] if each["you"]] == ["codex"]


def test_history_has_times_and_lists_claim_lines_only_if_asked(site, claude):
    claude.claim("src/limiter.py")
    claude.send("the limiter is in")
    claude.call("release")

    for query in ("", "limiter"):
        assert claude.call("history", query=query).texts == ["the limiter is in"]
        assert len(claude.call("history", query=query, claims=True).texts) == 3
    sent = json.loads(site.cli("history", "--room", "ember", "--json").stdout)["messages"][0]
    assert f"#{sent['id']} {sent['at'][11:16]} claude: the" in claude.call("history")
    site.advance(days=2)
    assert f"#{sent['id']} {sent['at'][:10]} {sent['at'][11:16]} claude: the" in claude.call("history")
