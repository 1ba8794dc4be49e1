"""Who hears of a stop, how often, and what becomes of the stopped chat's mail."""

import json
import os
import subprocess

import pytest

from claims.models import PendingClaim
from rooms.members import chats
from rooms.models import Chat, Delivery
from tests.support.cast import in_background
from tests.support.troubles import allow, ask_permission, entry_of, fail, kind_of, wait_for_trouble
from tests.support.waiting import wait_until
from tests.support.waking.stand_ins import in_a_terminal, start_waiter, survey


@pytest.fixture
def lead(site, ember):
    return site.agent("lead", ember).join()


@pytest.fixture
def process():
    with subprocess.Popen(["sleep", "600"]) as running:
        yield running
        running.kill()


@pytest.fixture
def worker(site, ember, lead, process):
    chat = in_a_terminal(site.chat("claude", ember, "worker"))
    chat.environment["CLAUDE_PID"] = str(process.pid)
    yield chat.join()
    for each in Chat.objects.all():  # So that no waiter is left parked.
        chats.end(each, chats.Ending.CLOSED)


@pytest.fixture(params=["approval", "limit", "error", "died"])
def stop(request, site, worker, process):
    """Stops the worker. Gives the words in which that is told."""

    def stop():
        match request.param:
            case "approval":
                ask_permission(worker)
            case "died":
                process.kill()
            case kind:
                fail(worker, {"limit": "usage_limit", "error": "overloaded"}[kind])
        wait_for_trouble(site, "worker", request.param, 20)
        words = {"approval": "is waiting for approval", "limit": "has hit its usage limit, which resets in"}
        return "worker " + (words | {"error": "has stopped on an error", "died": "has died"})[request.param]

    stop.kind = request.param
    return stop


def needs(site):
    return json.loads(site.cli("needs", "--json").stdout)["needs"]


def test_a_lead_that_waits_for_an_answer_is_told_once(lead, worker, stop):
    waiting = lead.park("send", text="Build it", to="worker")

    words = stop()

    assert waiting.result(20).count(words) == 1
    assert "No new messages" in lead.call("wait", sender="worker", timeout=0.1)
    again = lead.send("Hello?", to="worker")
    assert words not in again
    assert "Queued for worker, still stopped" in again


def test_a_sender_is_told_in_place_of_waiting(lead, worker, stop):
    words = stop()

    told = lead.call("send", text="Build it", to="worker", timeout=600)
    assert told.count(words) == 1
    assert "listening" not in told
    assert "No new messages" in lead.read()


def test_a_wait_that_begins_after_the_stop_is_told_through_its_filter(site, ember, lead, worker, stop):
    site.agent("other", ember).join()
    words = stop()

    assert words in lead.call("wait", sender="Worker", kind="handoff", timeout=600)
    assert "No new messages" in lead.read(sender="worker")


def test_each_kind_is_one_need_that_goes_with_its_cause(site, lead, worker, stop):
    lead.send("Build it", to="worker")
    site.advance(minutes=3)
    stop()

    [need] = needs(site)
    assert (need["kind"], need["folder"]) == (stop.kind, worker.cwd)

    worker.environment["CLAUDE_PID"] = str(os.getpid())
    worker.hook("SessionStart", source="resume")
    assert stop.kind not in [need["kind"] for need in needs(site)]


def test_only_those_who_wait_on_it_are_told(site, ember, lead, worker):
    asker, finished, listener, bystander = (site.agent(name, ember).join() for name in ("a", "b", "c", "d"))
    lead.send("Build it", to="worker")
    worker.send("On it", to="lead")
    lead.read()
    finished.send("DONE", to="worker")
    asker.send("Which port?", to="worker")
    for_worker, for_anyone = listener.park(sender="worker"), bystander.park()

    ask_permission(worker)

    assert all("waiting for approval" in told for told in (lead.read(), asker.read(), for_worker.result(20)))
    assert "No new messages" in finished.read()
    lead.send("Only this", to="d")
    assert for_anyone.result(20).texts == ["Only this"]


def test_a_wait_for_its_claim_is_told_once_and_keeps_its_place(site, ember, lead, worker):
    worker.claim("src")
    waiting = in_background(lead.refused, "claim", paths=["src"], timeout=600)
    wait_until(PendingClaim.objects.exists, "the lead to stand in line")

    ask_permission(worker)

    assert "worker is waiting for approval" in waiting.result(20)
    assert "keep your place" in waiting.result()
    assert "approval" not in lead.refused("claim", paths=["src"], timeout=0.1)


def test_nobody_waits_on_a_worker_that_has_said_done(lead, worker):
    lead.send("Build it", to="worker")
    worker.send("DONE", to="lead")
    lead.read()
    fail(worker, "overloaded")
    assert "No new messages" in lead.read()


def test_an_idle_lead_is_woken_for_the_news(site, ember, worker):
    boss = in_a_terminal(site.chat("claude", ember, "boss")).join()
    boss.send("Build it", to="worker")
    boss.stop()
    waiter = start_waiter(boss)

    fail(worker, "billing")

    assert "1 new message" in waiter.result(20)
    assert "Nothing wakes it until the human" in boss.read()


def test_news_that_is_outdated_before_it_is_read_is_taken_back_and_the_next_stop_is_told(lead, worker):
    lead.send("Build it", to="worker")
    ask_permission(worker)
    allow(worker)
    assert "No new messages" in lead.read()

    ask_permission(worker)
    ask_permission(worker, agent_id="helper")
    assert len(lead.read().texts) == 1


def test_unread_news_is_given_with_the_next_send_and_not_again(lead, worker):
    lead.send("Build it", to="worker")
    ask_permission(worker)

    assert "waiting for approval" in lead.send("And test it", to="worker")
    assert "No new messages" in lead.read()


def test_the_failure_of_a_run_that_then_exits_is_still_told(lead, worker):
    lead.send("Build it", to="worker")
    fail(worker, "auth")
    worker.end()
    assert "stopped on an error" in lead.read(sender="worker")


def test_a_lead_that_is_parked_on_a_chat_hears_that_it_was_closed(lead, worker):
    waiting = lead.park("send", text="Build it", to="worker")
    worker.end()
    assert "worker's chat was closed" in waiting.result(20)


def test_esc_is_told_to_a_parked_lead_but_wakes_no_idle_one(site, ember, lead, codex):
    idle = site.agent("idle", ember).join()
    idle.send("And this", to=codex.join().name)
    ask_permission(codex)
    assert "waiting for approval" in lead.send("Build it", to="codex")
    waiting = lead.park()

    codex.hook("Interrupt")

    assert "The human interrupted codex" in waiting.result(20)
    assert kind_of(site, "codex") is None
    assert not Delivery.objects.filter(agent__name="idle", wakes=True).exists()
    assert "interrupted" in idle.read().texts[0]


def test_a_chat_is_left_asleep_during_its_limit_and_woken_after_it_for_all_its_mail(site, lead, worker):
    worker.stop()
    first = start_waiter(worker)
    lead.send("Before", to="worker")
    worker.prompt(first.result(20))
    waiter = start_waiter(worker, "UserPromptSubmit")
    fail(worker, "usage_limit")
    lead.send("During", to="worker")
    site.say_as_human(worker.room, "From the human", to="worker")
    survey(site)
    assert not waiter.done()

    site.advance(hours=25)

    assert "3 new messages" in waiter.result(20)
    assert kind_of(site, "worker") is None


def test_the_human_can_have_a_chat_without_credit_try_again(site, worker):
    waiter = start_waiter(worker)
    fail(worker, "billing")
    [need] = needs(site)

    site.cli("answer", str(need["number"]), "1", check=True)

    assert "the human asks you to try again" in waiter.result(20)
    assert needs(site) == []


def test_a_death_says_how_to_resume_and_goes_when_dismissed(site, worker, process):
    process.kill()
    wait_for_trouble(site, "worker", "died")
    [need] = needs(site)
    assert need["command"] == f"claude --resume {worker.session_id}"

    site.cli("dismiss", str(need["number"]), check=True)

    assert needs(site) == []


@pytest.mark.parametrize("how", ["succeeded", "a day later"])
def test_a_death_is_not_shown_for_ever(site, ember, worker, process, how):
    process.kill()
    wait_for_trouble(site, "worker", "died")

    site.chat("codex", ember, "worker").join() if how == "succeeded" else site.advance(hours=25)

    assert needs(site) == []
    assert not entry_of(site, "worker").get("trouble")


def test_a_chat_that_has_not_joined_is_no_need(site, claude):
    ask_permission(claude)
    assert needs(site) == []
