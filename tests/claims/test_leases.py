"""A lease holds while its chat is seen to be at work, and runs from the last sign of that."""

import pytest

from claims import leases
from tests.support.cast import sample
from tests.support.claims.shell import ask, news, running
from tests.support.waiting import wait_until


@pytest.fixture
def holds(claude, codex):
    claude.claim("src/a.py", minutes=10)
    return lambda: codex.try_edit("src/a.py").refused


def test_it_outlasts_a_long_command_and_then_runs_its_length(site, claude, codex, holds):
    with running(claude, "make test"):
        site.advance(minutes=45)
        assert holds()
        assert "claimed by claude" in codex.refused("claim", paths=["src"])
        assert "src/a.py (claude, " in codex.call("history")
    site.advance(minutes=9)
    assert holds()
    site.advance(minutes=2)
    assert not holds()
    assert "Your claim on src/a.py expired" in wait_until(lambda: "".join(claude.read().texts), "the news")


def test_any_tool_call_is_work_but_talking_is_not(site, claude, holds):
    for _ in range(3):
        site.advance(minutes=8)
        claude.hook("PostToolUse", tool_name="Read", tool_input={}, agent_id="sub1")
    assert holds()
    site.advance(minutes=8)
    claude.read()
    site.advance(minutes=3)
    assert not holds()


@pytest.mark.parametrize(
    ("client", "event"), [("claude", "Stop"), ("claude", "UserPromptSubmit"), ("codex", "Interrupt")]
)
def test_a_command_whose_end_was_never_reported_ends_with_its_turn(site, ember, codex, client, event):
    site.configure(hook_wait=0)
    holder = site.chat(client, ember, "holder")
    holder.claim("src/a.py", minutes=10)
    ask(holder, "make test")
    holder.hook(event)
    assert codex.try_edit("src/a.py").refused
    site.advance(minutes=11)
    assert not codex.try_edit("src/a.py").refused


def test_a_denied_command_is_no_work(site, claude, codex, holds):
    codex.claim("README.md")
    assert ask(claude, "rm README.md").refused
    site.advance(minutes=11)
    assert not holds()


def test_it_holds_while_work_goes_on_in_the_background(site, claude, holds):
    site.configure(hook_wait=0)
    claude.hook("Stop", background_tasks=sample("claude", "stop_background_task")["background_tasks"])
    site.advance(minutes=45)
    assert holds()
    claude.hook("Stop", background_tasks=[])
    site.advance(minutes=11)
    assert not holds()


def test_a_claim_that_is_never_used_ends_four_hours_late_at_most(site, claude, holds):
    with running(claude, "npm run dev"):
        site.advance(minutes=249)
        assert holds()
        site.advance(minutes=2)
        assert not holds()


def test_work_does_not_bring_back_a_claim_that_another_has_taken(site, claude, codex, holds):
    site.advance(minutes=11)
    codex.claim("src/a.py")
    news(claude)
    assert not holds()
    assert claude.try_edit("src/a.py").refused


def test_an_agent_holds_no_more_than_the_limit(codex, monkeypatch):
    monkeypatch.setattr(leases, "MAX_HELD", 2)
    codex.claim("src/a.py", "src/b.py")
    codex.claim("src/a.py")
    assert "may hold 2 claims" in codex.refused("claim", paths=["README.md"])
