"""What a chat is told in the middle of a turn."""

import pytest

from tests.support.waking.players import notice
from tests.support.waking.stand_ins import BASH, record_of


@pytest.fixture(params=["claude", "codex"])
def worker(request, site, ember):
    return site.chat(request.param, ember, "worker").join()


def test_a_busy_chat_gets_one_notice_and_then_all_its_mail_in_order(peer, worker):
    for text in ("first", "second", "stop"):
        peer.send(text)

    assert worker.hook("PostToolUse", **BASH) == notice("worker", 3) + '"ember", timeout=0).'
    assert worker.hook("PreToolUse", **BASH) == worker.hook("PostToolUse", **BASH) == ""
    assert worker.read().texts == ["first", "second", "stop"]


def test_mail_that_was_read_is_never_mentioned(peer, worker):
    peer.send("only")

    assert worker.read().texts == ["only"]
    assert not any(notice("worker") in line for line in worker.told)
    assert not any(worker.hook("PostToolUse", **BASH) for _ in range(10))


def test_mail_that_a_filter_passed_over_is_mentioned(peer, worker):
    peer.send("no question")

    worker.read(kind="question")

    assert notice("worker") in worker.told[-1]


def test_acks_and_expired_mail_are_worth_no_notice(site, peer, worker):
    peer.send("ok", kind="ack")
    peer.send("be quick", expires_s=5)
    site.advance(seconds=6)

    assert worker.hook("PostToolUse", **BASH) == ""


def test_a_subagent_leaves_its_parents_mail_and_status_alone(site, peer, worker):
    site.configure(hook_wait=0)
    worker.stop()
    peer.send("for the parent")
    worker.permission_mode = "bypassPermissions"

    for event in ("PreToolUse", "PostToolUse", "Stop", "Interrupt", "SessionEnd"):
        assert worker.hook(event, agent_id="sub1", **BASH) == ""

    parent = record_of(worker)
    assert (parent.busy, parent.permission_mode, parent.ended_at) == (False, "default", None)
    worker.permission_mode = "default"
    assert "for the parent" in worker.stop()
