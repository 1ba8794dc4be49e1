"""A hook that reaches the server is never allowed to harm a claim because something there broke or took long."""

import json
import threading
import time

import pytest
from django.db import OperationalError

from bridge import hook
from bridge.hooks import heartbeat, pipeline
from claims import denials, known, leases
from claims.guard import checks, inspection
from rooms.core import database
from rooms.members import pauses
from tests.support.claims.shell import ask, bash
from tests.support.installed_hooks import denial

PARTS = {
    "the heartbeat": (heartbeat, "record"),
    "the pause": (pauses, "in_force"),
    "the list of claims": (known.Known, "refresh"),
    "the reading of the call": (inspection, "inspect"),
    "the look at the claims": (leases, "near"),
    "the note of the denial": (denials, "note"),
}


@pytest.fixture(autouse=True)
def held(claude, codex):
    codex.claim("src/a.py")
    assert claude.try_edit("src/a.py").refused


@pytest.fixture
def hang():
    """Stands in for a function, and returns when the test is over."""
    over = threading.Event()
    yield lambda *args: over.wait(60)
    over.set()
    database._reader.submit(int).result()


@pytest.mark.parametrize("error", [RuntimeError, OperationalError, MemoryError])
@pytest.mark.parametrize("part", PARTS)
def test_a_fault_in_any_part_denies_what_reaches_a_claim_and_no_other_edit(claude, codex, monkeypatch, part, error):
    def fail(*args, **kwargs):
        raise error

    monkeypatch.setattr(*PARTS[part], fail)
    assert "src/a.py" in claude.try_edit("docs/../src/a.py")
    assert ask(claude, "cd src && rm a.py").refused
    assert not claude.try_edit("src/b.py").refused
    assert not codex.try_edit("src/a.py").refused


def test_a_decision_that_outlasts_the_hooks_patience_still_arrives(claude, monkeypatch):
    inspect = inspection.inspect
    monkeypatch.setattr(inspection, "inspect", lambda *args: (time.sleep(1.7), inspect(*args))[1])
    assert "claimed by codex" in denial(claude, bash("rm src/a.py"))


def test_a_late_decision_may_allow(claude, monkeypatch):
    monkeypatch.setattr(pipeline, "DECIDING_S", 0)
    assert [ask(claude, command).refused for command in ("rm src/b.py", "rm src/a.py")] == [False, True]


def test_a_late_decision_is_made_afresh_by_a_process_that_knows_nothing_of_it(site, claude):
    payload = json.dumps(claude.payload("PreToolUse", **claude.editing("src/a.py"))).encode()
    assert b"claimed by codex" in hook.post(str(site.home), "claude?parked=late.0&seconds=5", payload, 60)[1]


def test_a_reading_that_hangs_is_denied_with_the_reason(claude, monkeypatch, hang):
    monkeypatch.setattr(checks, "INSPECTING_S", 0.05)
    monkeypatch.setattr(inspection, "inspect", hang)
    assert "checking it took over" in ask(claude, "rm src/a.py")


def test_with_a_database_that_hangs_the_guard_goes_by_the_claims_that_it_last_saw(claude, monkeypatch, hang):
    monkeypatch.setattr(pauses, "in_force", hang)
    assert "the database cannot be used" in denial(claude, claude.editing("src/a.py"))
    assert not claude.try_edit("src/b.py").refused


def test_a_chat_that_takes_over_a_plain_clients_name_is_not_kept_from_its_claims(site, claude, codex, ember):
    codex.call("release")
    site.agent("claude", ember).claim("README.md")
    assert codex.try_edit("README.md").refused
    claude.join()
    assert not claude.hook("PreToolUse", **bash("true"), cwd="/x" * 5000).refused
