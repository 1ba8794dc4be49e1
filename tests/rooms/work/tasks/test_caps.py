"""Each task has its own turn cap."""

import pytest

from tests.support.tasks import Member, as_human, listed, needs, standing


@pytest.fixture
def at_the_cap(site, lead, ann, bob):
    site.configure(max_turns=2)
    for task, owner in ((lead.add(to="ann"), ann), (lead.add(to="bob"), bob)):
        owner.do("take", task)
    ann.send("Which key?", to="lead")
    assert "[turn 2/2 of T1: wrap up soon]" in lead.send("The user's", to="ann")
    lead.read(), ann.read()
    assert "turn cap reached for T1 (2/2)" in ann.refused("send", text="And guests?", task="T1")


def test_four_workers_finish_under_the_default_settings(site, ember, lead):
    workers = [Member(site, "codex", f"worker-{number}", ember, ember).join() for number in range(4)]
    tasks = {lead.add(to=each.name, paths=[f"src/{each.name}.py"]): each for each in workers}
    for task, worker in tasks.items():
        worker.do("take", task)
    for _ in range(4):
        for task, worker in tasks.items():
            worker.send("A question", task=task)
            lead.send("Its answer", to=worker.name)
    for task, worker in tasks.items():
        worker.do("submit", task)
        lead.do("return", task, note="Add a test")
        worker.do("submit", task)
        lead.do("accept", task)
        worker.read()
    waits = [worker.park() for worker in workers]

    assert "The exchange is closed" in lead.send("DONE: all four are in")

    assert all("DONE closed the exchange" in wait.result() for wait in waits)
    assert {task["status"] for task in listed(site).values()} == {"done"}


@pytest.mark.usefixtures("at_the_cap")
def test_one_tasks_cap_stops_neither_the_room_nor_another_task_nor_its_own_review(site, lead, ann, bob):
    assert "The turn cap is reached for T1" in lead.read()
    assert not bob.read().texts
    assert [need["text"] for need in needs(site)] == ["Turn cap reached for T1 (2/2)"]
    bob.send("Mine goes on", to="lead")
    ann.send("A word to a colleague", to="bob", task="T1")
    assert "Turns: 1/2" in lead.call("history")

    ann.do("submit")
    lead.do("return", note="Guests too")
    ann.refused("send", text="A return gives no turns back", to="lead")
    ann.do("submit")
    lead.do("accept")

    assert lead.read().texts.count("And guests?") == 1
    assert not needs(site)


@pytest.mark.usefixtures("at_the_cap")
@pytest.mark.parametrize("way", ["message", "prompt", "note"])
def test_the_human_gives_a_task_its_turns_back_and_what_was_kept_arrives_once(site, ember, lead, ann, way):
    site.advance(hours=2)
    assert len(needs(site, "cap")) == 1

    {
        "message": lambda: site.say_as_human(ember, "Keep going."),
        "prompt": lambda: lead.prompt("go on"),
        "note": lambda: as_human(site, "note", note="Guests too"),
    }[way]()

    assert lead.read().texts.count("And guests?") == 1
    assert "1/2" in lead.send("Guests too", task=1)
    assert not needs(site, "cap")
    assert "And guests?" not in lead.read().texts


def test_send_says_which_of_two_shared_tasks_and_a_reply_follows_it(site, lead, ann):
    site.configure(max_turns=3)
    lead.add(to="ann"), lead.add(to="ann")
    ann.do("take", "T2")

    asked = lead.send("About the first", task=1)

    assert "to ann" in asked
    assert "lead -> ann [T1]: About the first" in ann.read()
    assert "2/3 of T1" in ann.send("Later", reply_to=asked.id)
    assert "1/3 of T2" in ann.send("About the one in hand", to="lead")
    assert "there is no T7" in lead.refused("send", text="?", task=7)


def test_a_done_does_not_end_a_task_or_its_cap(site, lead, ann):
    lead.add(to="ann")
    ann.do("take")
    waiting = lead.park()

    assert "not over until you submit it" in ann.send("DONE: it is in")

    assert "DONE: it is in" in waiting.result()
    assert "closed the exchange" not in waiting.result()
    assert standing(site) == ("taken", "ann")
    assert "Still unfinished: T1" in lead.send("DONE: all is in")
