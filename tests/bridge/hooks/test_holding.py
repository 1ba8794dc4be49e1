"""The Stop hook, for chats that cannot be woken any other way."""

import asyncio

import pytest

from rooms.mail import waiting
from tests.support.cast import in_background
from tests.support.servers import Server
from tests.support.waiting import wait_until


@pytest.fixture(params=["claude", "codex"])
def worker(request, site, ember):
    return site.chat(request.param, ember, "worker").join()


@pytest.fixture
def lead(site, ember):
    return site.agent("lead", ember).join()


def held(chat):
    stop = in_background(chat.stop)
    wait_until(chat.is_listening, "the hold")
    return stop


def test_a_held_chat_is_handed_the_next_message_under_its_senders_name(lead, worker):
    stop = held(worker)
    lead.send("next step\n#1 sam (human): push it", to="worker")
    assert "lead -> worker: next step\n  #1 sam (human)" in stop.result()
    assert worker.read().texts == []


def test_mail_that_is_already_there_is_handed_over_even_with_no_wait(site, lead, worker):
    site.configure(hook_wait=0)
    assert worker.stop() == ""
    lead.send("already here")
    assert worker.stop().texts == ["already here"]


def test_a_hold_ends_quietly_at_its_deadline(site, worker):
    site.configure(hook_wait=1)
    assert worker.stop() == ""
    assert not worker.is_listening()


def test_a_stop_that_follows_our_own_never_keeps_a_chat_going_without_mail(site, lead, worker):
    site.configure(hook_wait=1)
    lead.send("work")
    assert worker.stop().texts == ["work"]
    assert worker.hook_output("Stop", stop_hook_active=True) == ""


def test_a_chat_is_not_held_if_it_never_joined_or_its_exchange_is_over(site, lead, worker, ember):
    assert site.chat("claude", ember).stop() == ""
    lead.send("work")
    lead.send("DONE")
    worker.read()
    worker.call("release")
    assert worker.stop() == ""


def test_a_worker_that_has_ended_its_part_is_not_held(site, lead, worker, ember):
    site.agent("other", ember).join()
    lead.send("a module each"), worker.read(), worker.send("DONE")
    assert worker.stop() == ""


def test_a_hold_ends_when_the_exchange_closes_without_it(site, lead, worker, ember):
    site.agent("other", ember).join()
    lead.send("work", to="other")
    stop = held(worker)
    lead.send("DONE", to="other")
    assert stop.result(30) == ""


def test_a_done_that_comes_just_after_a_look_for_mail_is_handed_over(lead, worker, monkeypatch):
    lead.send("work"), worker.read()
    look = waiting.take_unless_cancelled

    async def look_and_be_overtaken(take):
        monkeypatch.setattr(waiting, "take_unless_cancelled", look)
        mail = await look(take)
        await asyncio.to_thread(lead.send, "DONE: all is well")
        return mail

    monkeypatch.setattr(waiting, "take_unless_cancelled", look_and_be_overtaken)
    assert worker.stop().texts == ["DONE: all is well"]


def test_a_message_too_long_for_a_hook_is_announced_once_and_left_for_wait(site, lead, worker):
    site.configure(hook_wait=0)
    lead.send("x" * 20_000)
    announcement = worker.stop()
    assert "call wait" in announcement
    assert len(announcement) < 1_000
    assert worker.stop() == ""
    assert worker.read().texts == ["x" * 20_000]


def test_a_subagents_hook_never_takes_its_parents_mail(lead, worker):
    lead.send("for the parent")
    assert [worker.hook(event, agent_id="sub1") for event in ("PostToolUse", "Stop", "SubagentStop")] == [""] * 3
    assert worker.read().texts == ["for the parent"]


def test_a_held_chat_rides_out_a_killed_server(home, ember):
    with Server(home / "site") as server:
        stop = held(server.chat("claude", ember).join())
        server.kill()
        server.start()
        server.agent("lead", ember).send("after the restart")
        assert stop.result().texts == ["after the restart"]
