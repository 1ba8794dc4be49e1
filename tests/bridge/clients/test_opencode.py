"""What is particular to OpenCode, with its plugin's reports and its recorded database."""

import json
import sqlite3
import time
from contextlib import closing

import pytest

from bridge.clients.opencode import folders, launching
from bridge.steering.rights import Level
from rooms.models import Chat
from tests.support.cast import SAMPLES, in_background
from tests.support.chats.opencode import OpenCodeChat
from tests.support.waiting import PATIENCE, wait_until


@pytest.fixture
def opencode(site, ember):
    return OpenCodeChat(site, "opencode", ember).join()


@pytest.fixture
def peer(site, ember):
    return site.agent("peer", ember).join()


@pytest.fixture
def database(home):
    """With the recorded chat."""
    recorded = json.loads((SAMPLES / "opencode/export.json").read_text())
    folders.database().parent.mkdir(parents=True)
    with closing(sqlite3.connect(folders.database(), isolation_level=None)) as database:
        database.executescript((SAMPLES / "opencode/schema.sql").read_text())
        database.execute(
            "INSERT INTO session (id, project_id, slug, directory, title, version, time_created, time_updated) "
            "VALUES (:id, :projectID, :slug, :directory, :title, :version, 0, 0)",
            recorded["info"],
        )
        for message in recorded["messages"]:
            info, at = message["info"], message["info"]["time"]["created"]
            row = [info["id"], info["sessionID"], at, at, json.dumps(info)]
            database.execute("INSERT INTO message VALUES (?, ?, ?, ?, ?)", row)
            for part in message["parts"]:
                row = [part["id"], info["id"], info["sessionID"], at, at, json.dumps(part)]
                database.execute("INSERT INTO part VALUES (?, ?, ?, ?, ?, ?)", row)
        yield database


def row_of(chat):
    return Chat.objects.get(session_id=chat.session_id)


@pytest.mark.parametrize(
    ("tool", "arguments", "server"),
    [
        ("write", {"filePath": "src/../src/a.py", "content": ""}, ""),
        ("apply_patch", {"patchText": "*** Begin Patch\n*** Update File: src/a.py\n@@\n-a\n+b\n*** End Patch"}, ""),
        ("apply_patch", {"patchText": "*** Begin Patch\r\n*** Delete File:src/a.py\r\n*** End Patch"}, ""),
        ("bash", {"command": "rm a.py", "workdir": "src"}, ""),
        ("my_files_write_file", {"path": "src/a.py"}, "my_files"),
    ],
)
def test_each_way_of_writing_is_guarded_for_it_and_its_subagents(opencode, peer, tool, arguments, server):
    peer.claim("src/a.py")
    for caller in ({}, {"subagentID": "ses_child"}):
        assert "claimed by peer" in opencode.try_tool(tool, arguments, server=server, **caller)


def test_two_chats_whose_calls_have_the_same_id_are_told_apart(site, ember):
    chats = [OpenCodeChat(site, name, ember).join() for name in ("ann", "bob")]
    for chat in chats:
        chat.hook("tool.execute.before", tool="meat-proxy_claim", callID="call_0", args={})
    for chat in chats:
        caller = {"sessionID": chat.session_id, "callID": "call_0"}
        assert not chat.post("claim", {"paths": [chat.name], "meat_proxy_caller": caller}).refused
    assert "claimed by bob" in chats[0].try_edit("bob")


def test_a_fork_is_told_that_it_is_a_copy_and_takes_nothing_from_a_chat_in_its_process(site, ember):
    original, fork = OpenCodeChat(site, "ann", ember), OpenCodeChat(site, "fork", ember)
    original.environment = fork.environment = {"OPENCODE_PID": "1"}
    original.join().claim("src/a.py")

    assert "began as a copy" in fork.hook("session.opened", forked=True)
    assert "claimed by ann" in fork.try_edit("src/a.py")


def test_a_resumed_chat_has_its_name_and_claims_again(opencode):
    opencode.claim("src/a.py")
    opencode.end()
    told = opencode.hook("session.opened")
    assert ("you are opencode" in told, "src/a.py" in told) == (True, True)


def test_its_waiter_wakes_it_although_the_end_of_its_turn_was_missed(opencode, peer):
    opencode.environment = {"OPENCODE_STAYS_OPEN": "1"}
    opencode.prompt("Go")
    waiter = in_background(opencode.hook_output, "session.still_idle", "rewake")
    wait_until(lambda: row_of(opencode).wake_route == "rewake", "the waiter")
    peer.send("Canary")
    notice = waiter.result(PATIENCE)
    assert ("1 new message" in notice, "Canary" in notice) == (True, False)


@pytest.mark.parametrize(
    ("words", "seconds", "trouble"), [("Rate limit", 2, ""), ("Rate limit", 900, "limit"), ("Overloaded", 30, "error")]
)
def test_only_a_long_pause_before_a_retry_is_trouble(opencode, words, seconds, trouble):
    opencode.hook("session.retry", retry={"message": words, "next": (time.time() + seconds) * 1000})
    assert (row_of(opencode).trouble, bool(row_of(opencode).trouble_until)) == (trouble, trouble == "limit")
    opencode.try_command("ls")
    assert not row_of(opencode).trouble


def test_its_chats_are_read_as_the_person_sees_them(peer, database):
    assert "ses_d3ffdde11ffeO1ApLY6KiosLLh 'Scripted chat' [idle (closed)" in peer.attempt("list_chats", app="opencode")
    read = peer.attempt("read_chat", app="opencode", chat="ses_d3ffdde11ffeO1A")
    assert ("asked: hello\nanswer: one" in read, "unseen answer" in read, "executed by" in read) == (True, True, False)

    database.execute("UPDATE session SET revert = ?", ['{"messageID": "msg_2c003a9c10012MPG18XUyCA3vf"}'])
    database.execute("UPDATE part SET data = '[' WHERE data LIKE '%step-start%'")
    read = peer.attempt("read_chat", app="opencode", chat="Scripted")
    assert ("hello" in read, "old chat" in read) == (True, False)


def test_a_database_of_another_shape_is_named(peer, database):
    database.execute("ALTER TABLE session RENAME TO chat")
    assert "opencode.db cannot be read" in peer.attempt("list_chats", app="opencode")


@pytest.mark.parametrize(
    ("settings", "level"),
    [
        ({}, Level.ANYTHING),
        ({"permission": "ask"}, Level.ASKS),
        ({"permission": {"bash": {"*": "ask", "ls *": "allow"}}}, Level.EDITS_AND_NETWORK),
        ({"permission": {"*": "ask", "edit": "allow"}}, Level.EDITS),
        ({"permission": {"bash": "ask", "*": "allow"}}, Level.ANYTHING),
        ({"permission": "ask", "agent": {"build": {"tools": {"bash": True}}}}, Level.ANYTHING),
        ({"permission": "ask", "agent": {"build": {"permission": {"bash": "allow"}}}}, Level.ANYTHING),
    ],
)
def test_a_workers_rights_are_those_of_the_persons_settings(ember, settings, level):
    (ember / "opencode.jsonc").write_text(f"// Mine\n{json.dumps(settings)}")
    assert [rights.level for rights in launching.choices(str(ember))] == [level]


@pytest.mark.parametrize("source", [".opencode/agents/build.md", "OPENCODE_PERMISSION", "OPENCODE_CONFIG_CONTENT"])
def test_rules_that_are_not_read_count_as_allowing_anything(ember, monkeypatch, source):
    (ember / "opencode.json").write_text('{"permission": "ask"}')
    (ember / ".opencode/agents").mkdir(parents=True)
    (ember / ".opencode/agents/other.md").touch()
    assert launching.choices(str(ember))[0].level == Level.ASKS
    if source.isupper():
        monkeypatch.setenv(source, '{"bash": "allow"}')
    else:
        (ember / source).write_text("---\npermission:\n  bash: allow\n---\n")
    assert launching.choices(str(ember))[0].level == Level.ANYTHING
