"""Whose DONE closes an exchange, when more than two agents take part."""

import pytest

CLOSED, PART = "The exchange is closed", "Your part has ended"


@pytest.fixture
def team(site, ember):
    """The lead has briefed two workers, and each has claimed a file."""
    lead, ann, bob = (site.chat("claude", ember, name).join() for name in ("lead", "ann", "bob"))
    for worker in (ann, bob):
        lead.send("brief", to=worker.name)
        worker.read(), worker.claim(f"src/{worker.name}.py")
    return lead, ann, bob


@pytest.mark.parametrize("to", ["", "lead", "bob"])
def test_a_workers_done_ends_its_own_part_and_the_openers_closes_the_exchange(team, to):
    lead, ann, bob = team
    assert "The others go on until lead says DONE" in ann.call("send", text="DONE: my part is in", to=to, timeout=600)
    mail = lead.read() + bob.read()
    assert "ends only the part of ann" in mail
    assert "closed" not in mail
    assert [lead.try_edit(f"src/{name}.py").refused for name in ("ann", "bob")] == [False, True]

    assert PART in bob.send("DONE")
    assert "Turns: 2/12" in lead.call("history")
    assert CLOSED in lead.send("DONE: shipped")
    assert "DONE closed the exchange" in ann.read()


def test_a_workers_done_wakes_the_lead_once_even_at_the_cap(site, team):
    lead, ann, _ = team
    site.configure(max_turns=2)
    parked = lead.park()
    ann.send("DONE")
    assert parked.result().texts == ["DONE"]
    assert "nobody is woken" in ann.send("DONE again")


def test_a_worker_that_is_sent_corrections_has_a_part_again(team):
    lead, ann, _ = team
    ann.send("DONE"), lead.send("fix line 3", to="ann")
    assert PART in ann.send("DONE: fixed")


@pytest.mark.parametrize("interruption", ["message", "prompt", "silence", "silence, then a message"])
def test_the_lead_stays_the_opener_while_the_work_goes_on(site, team, ember, interruption):
    lead, ann, bob = team
    if "silence" in interruption:
        site.advance(minutes=20)
        lead.join(), ann.join(), bob.join()
        site.advance(minutes=20)
    if "message" in interruption:
        site.say_as_human(ember, "mind the tests")
    if interruption == "prompt":
        ann.prompt("mind the tests")
    ann.send("nearly there", to="lead")
    assert PART in ann.send("DONE", to="lead")
    assert CLOSED in lead.send("DONE")


def test_a_done_after_long_silent_work_still_wakes_the_lead(site, team):
    lead, ann, _ = team
    site.advance(minutes=45)
    parked = lead.park()
    assert PART in ann.send("DONE", to="lead")
    assert parked.result().texts == ["DONE"]


def test_either_of_a_pair_closes_its_exchange_whoever_else_is_in_the_room(site, claude, codex, ember):
    site.agent("bystander", ember).join(), codex.join()
    claude.send("review this", to="codex")
    assert CLOSED in codex.send("DONE", to="claude")


def test_workers_that_joined_after_the_brief_are_a_team_too(site, claude, ember):
    claude.send("split it between you")
    ann, _ = (site.agent(name, ember).join() for name in ("ann", "bob"))
    assert PART in ann.send("DONE", to="claude")


def test_once_the_opener_is_gone_the_last_one_at_work_closes(team):
    lead, ann, bob = team
    lead.end()
    assert PART in ann.send("DONE")
    assert CLOSED in bob.send("DONE")


def test_when_the_human_sets_several_to_work_the_first_to_answer_cannot_stop_the_rest(site, ember):
    ann, bob, cat = (site.agent(name, ember).join() for name in ("ann", "bob", "cat"))
    site.say_as_human(ember, "a module each")
    ann.send("on it")
    assert [PART in each.send("DONE") for each in (ann, bob, cat)] == [True, True, False]


@pytest.mark.parametrize("to", ["bob", ""])
def test_a_worker_that_speaks_to_another_after_long_work_does_not_become_the_lead(site, team, to):
    lead, ann, bob = team
    for _ in range(2):
        site.advance(minutes=16)
        for chat in team:
            chat.try_command("make test")
    bob.claim("src/bob.py")
    ann.send("Which port do you use?", to=to)

    assert PART in ann.send("DONE: my part is in")
    assert "closed" not in bob.read()
    assert lead.try_edit("src/bob.py").refused
