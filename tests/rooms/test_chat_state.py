"""One module writes a chat, reading writes none, and the write lock waits for no disk and no process."""

import ast
import os
import subprocess
import sys
import traceback
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from django.apps import apps
from django.db import connection
from django.db.backends.utils import CursorWrapper

from claims.models import Claim
from rooms.core import lifecycle
from rooms.core.database import write
from rooms.mail import turns
from rooms.members import chats, directory, sightings
from rooms.models import Agent, Chat
from rooms.work import pausing, retiring
from tests.support.cast import Agent as PlainClient

OWNER = Path(chats.__file__)
ROOT = OWNER.parents[2]
SOURCES = [ROOT / app for app in ("rooms", "claims", "bridge", "secrets_gate", "meatproxy_site")]


def our_files_on_the_stack():
    files = (Path(frame.f_code.co_filename) for frame, _ in traceback.walk_stack(None))
    return [file for file in files if any(map(file.is_relative_to, SOURCES))]


@contextmanager
def in_a_process(chat):
    """The chat's client runs until the block ends, and then dies without a word."""
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        chat.environment = {"CLAUDE_PID": process.pid}
        try:
            yield
        finally:
            process.kill()


def row_of(chat):
    return Chat.objects.get(session_id=chat.session_id)


@pytest.fixture
def chat_writes(monkeypatch):
    """For each statement that changes a chat, our files that led to it."""
    writes, execute = [], CursorWrapper.execute

    def noting(cursor, sql, params=None):
        if sql.startswith(('UPDATE "rooms_chat"', 'INSERT INTO "rooms_chat"')):
            writes.append(our_files_on_the_stack())
        return execute(cursor, sql, params)

    monkeypatch.setattr(CursorWrapper, "execute", noting)
    return writes


@pytest.fixture
def looks_in_the_lock(monkeypatch):
    looks = []

    def watch(owner, name):
        original = getattr(owner, name)

        def noting(*args, **kwargs):
            if connection.in_atomic_block:
                looks.append((name, args, [file.name for file in our_files_on_the_stack()]))
            return original(*args, **kwargs)

        monkeypatch.setattr(owner, name, noting)

    for name in ("stat", "lstat", "scandir", "listdir", "readlink"):
        watch(os, name)
    watch(Path, "open")
    watch(psutil.Process, "__init__")
    return looks


def a_working_day(site, ember, claude, codex):
    with in_a_process(claude):
        claude.hook("SessionStart", source="startup")
        claude.hook("UserPromptSubmit", prompt="go")
        claude.claim("src/a.py", "src/b.py")
        claude.call("release", paths=["src/b.py"])
        asked = claude.send("ready?", to=f"codex@{ember}")
        codex.read()
        codex.call("message_ack", room=None, id=asked.id)
        codex.call("session_update", task="review", status="working", ask={"text": "Which one?"})
        codex.send("yes", room="ember")
        site.say_as_human(ember, "carry on")
        pausing.resume(pausing.pause(None), "sam", "and again")
        site.chat("codex", ember, "claude").refused("history")
        codex.refused("claim", paths=["src/a.py"])
        claude.stop()
    codex.claim("src/a.py")
    codex.call("rename", name="claude")
    moved = ember.rename(ember.with_name("embers"))
    site.agent("plain", moved).send("DONE")
    retiring.retire("plain", str(moved), "")
    sightings.learn_birthmarks()
    directory.learn_origins()
    codex.end()


def test_only_the_owner_writes_a_chat(site, ember, claude, codex, chat_writes):
    site.configure(hook_wait=0)
    a_working_day(site, ember, claude, codex)

    assert chat_writes
    assert [files for files in chat_writes if OWNER not in files] == []


def test_no_other_module_names_a_chats_field_in_a_write():
    others = {field.name for model in apps.get_models() if model is not Chat for field in model._meta.fields}
    own = {field.name for field in Chat._meta.fields} - others - {"client", "session_id", "environment", "connection"}
    assert own >= {"busy", "wake_route", "waiter", "ended_at"}

    def written_by(node):
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            return set() if ast.unparse(node.value) == "event" else {node.attr}  # A hook's event only reports.
        is_write = isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("store", "update", "_change"))
        return {keyword.arg for keyword in node.keywords} if is_write else set()

    files = (file for folder in SOURCES for file in folder.rglob("*.py"))
    writers = {file for file in files if any(own & written_by(node) for node in ast.walk(ast.parse(file.read_bytes())))}
    assert writers == {OWNER}


def test_the_write_lock_waits_for_no_disk_and_no_process(site, ember, claude, codex, looks_in_the_lock):
    site.configure(hook_wait=0)
    a_working_day(site, ember, claude, codex)
    assert looks_in_the_lock == []

    with write():
        directory.address_of(str(ember))
    assert looks_in_the_lock


def test_reading_shows_a_dead_chat_as_gone_and_writes_no_chat(site, ember, claude, chat_writes):
    reader = PlainClient(site, "reader", ember).join()
    with in_a_process(claude):
        claude.claim("src/a.py")
        sent = claude.send("hello")
        assert "Here: reader (away, main), claude (busy, main)" in reader.call("history")
    chat_writes.clear()

    assert "Here: reader (away, main).\nClaims: none." in reader.call("history")
    assert "claude@ember (claude, ended" in reader.call("who", me=None)
    assert not reader.attempt("message_status", me="claude", id=sent.id).refused
    doors = ROOT / "meatproxy_site" / "mcp"  # A background loop may find it dead meanwhile.
    assert [files for files in chat_writes if any(file.is_relative_to(doors) for file in files)] == []


def test_a_dead_chats_name_is_free_at_once(site, ember, claude):
    with in_a_process(claude):
        claude.join()
    site.chat("codex", ember, "claude").join()

    assert row_of(claude).ending == Chat.Ending.DIED


def test_a_broadcast_passes_a_dead_chat_by(claude, codex):
    with in_a_process(claude):
        claude.join()

    assert "Nobody else is here yet" in codex.send("anyone?")


@pytest.mark.parametrize(("reason", "ending"), [("other", Chat.Ending.CLOSED), ("clear", Chat.Ending.CLEARED)])
def test_a_chat_keeps_the_first_reason_for_its_end_until_it_is_resumed(claude, reason, ending):
    claude.join().end(reason)
    chats.end(row_of(claude), Chat.Ending.BY_HUMAN)
    assert row_of(claude).ending == ending

    claude.hook("SessionStart", source="resume")
    assert (row_of(claude).ended_at, row_of(claude).ending) == (None, "")


def test_closing_an_exchange_and_freeing_claims_are_apart(claude, codex):
    claude.claim("src/a.py")
    codex.claim("src/b.py")
    claude.send("begin")
    agent = Agent.objects.get(name="claude")

    with write():
        lifecycle.end_work(agent)
    assert turns.current(agent.room)
    with write():
        turns.finish(agent.room)
    assert [claim.agent.name for claim in Claim.objects.all()] == ["codex"]
