"""Who may judge a task's work, and that a review never waits for someone who may not."""

import pytest

from rooms.models.tasks import MOST_RETURNS
from tests.support.tasks import Member, as_human, claimed, listed, needs, standing


class Subagent(Member):
    def __init__(self, parent, name):
        super().__init__(parent.server, parent.client, name, parent.room, parent.cwd)
        self.session_id = parent.session_id

    def payload(self, event, **fields):
        return super().payload(event, agent_id=self.name, **fields)


@pytest.fixture
def cy(site, ember):
    return Member(site, "claude", "cy", ember, ember).join()


def test_an_owners_subagent_is_no_second_opinion(lead, cy):
    scout = Subagent(cy, "scout").join()
    cy.do("take", lead.add())

    assert "in part scout's own work" in cy.cannot("submit", to="scout")
    cy.do("submit")
    assert "own work" in scout.cannot("accept")


def test_nor_is_it_one_by_leading_the_task(site, cy):
    scout = Subagent(cy, "scout").join()

    assert "to the human" in cy.finish(scout.add(to="cy"))

    assert "own work" in scout.cannot("accept")
    assert len(needs(site, "review")) == 1


def test_a_lead_reviews_its_subagent_unless_the_work_is_its_own(lead):
    scout = Subagent(lead, "scout").join()
    scout.finish(lead.add(to="scout"))
    assert lead.do("accept") == "Accepted T1."

    lead.do("take", lead.add())
    lead.do("assign", "T2", to="scout")
    assert "to the human" in scout.finish("T2")
    assert "own work" in lead.cannot("accept", "T2")


def test_an_owner_cannot_pass_its_work_on_and_then_accept_it(lead, ann, bob):
    ann.finish(lead.add())
    ann.do("assign", to="bob")

    assert "in part ann's own work" in bob.cannot("submit", to="ann")
    bob.do("submit")
    assert "own work" in ann.cannot("accept")
    assert lead.do("accept") == "Accepted T1."


def test_an_owner_that_takes_its_reviewers_name_is_not_left_to_review_itself(site, lead, ann):
    ann.finish(lead.add())
    lead.end("prompt_input_exit")

    ann.call("rename", name="lead")

    assert len(needs(site, "review")) == 1


def test_the_review_goes_to_the_lead_when_its_reviewer_leaves(site, lead, ann, cy):
    ann.do("take", lead.add())
    ann.do("submit", to="cy")
    waiting = lead.park()

    cy.end("prompt_input_exit")

    assert waiting.result().texts == ["cy has left, so T1 is yours to review."]
    assert (listed(site)["T1"]["reviewer"], needs(site, "review")) == ("lead", [])


def test_work_is_submitted_to_the_human_by_the_name_that_they_write_under(site, ember, lead, ann):
    site.say_as_human(ember, "Show me first")
    ann.do("take", lead.add())

    assert "to the human" in ann.do("submit", to="sam")
    assert "human's review" in lead.cannot("accept")


def test_once_the_review_is_the_humans_no_agent_gets_round_them(site, lead, ann, bob):
    ann.finish(lead.add())
    for _ in range(MOST_RETURNS):
        lead.do("return", note="Again")
        ann.do("submit")
    lead.cannot("return", note="Still wrong")

    assert "to the human" in ann.do("submit", to="bob")
    for agent, action in ((bob, "accept"), (lead, "accept"), (lead, "drop"), (ann, "drop")):
        assert "human's review" in agent.cannot(action)
    assert not lead.read().texts

    as_human(site, "drop")
    assert "to lead" in bob.finish()


def test_taking_it_back_from_review_is_a_return_too(site, lead, ann):
    lead.add()
    for _ in range(MOST_RETURNS + 1):
        assert "to lead" in ann.finish()
        lead.do("drop")

    assert "to the human" in ann.finish()


def test_an_owner_that_was_away_during_the_review_is_told_to_claim_again(site, lead, cy):
    cy.finish(lead.add(paths=["src/a.py"]))
    cy.end("prompt_input_exit")
    cy.hook("SessionStart", source="resume")

    lead.do("return", note="Wrong")

    assert "Its paths are not claimed: take it again first" in cy.read()
    cy.do("take")
    assert claimed(site) == {"a.py": "cy"}


def test_work_that_is_returned_to_nobody_and_has_no_lead_is_the_humans(site, lead, bob, cy):
    cy.finish(lead.add())
    cy.end("prompt_input_exit"), lead.end("prompt_input_exit")

    bob.do("return", note="Wrong")

    assert (standing(site), len(needs(site, "task"))) == (("open", None), 1)
