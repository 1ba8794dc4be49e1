"""Tasks from a shell, for agents and for the human."""

import json
import shlex

import pytest

from tests.support.tasks import claimed, needs, standing


@pytest.fixture
def shell(site, ember):
    """Runs a command line in a subfolder of the repository, and returns what it printed."""

    def run(line, code=0, **options):
        done = site.cli(*shlex.split(line), cwd=ember / "src", **options)
        assert done.returncode == code, done.stderr
        return done.stderr if code else done.stdout

    return run


def test_agents_lead_and_do_a_task_from_their_shells(site, shell):
    assert json.loads(shell("tasks --json")) == {"tasks": []}
    shell("task add 'Fix \x1b[2Ja' --me lead --to ann --paths a.py port:8000 --brief -", input="Run `$(it)`\r\nfirst")
    assert "Run `$(it)`\n  first" in shell("task take 1 --me ann")
    assert claimed(site) == {"a.py": "ann", "port:8000": "ann"}
    assert "to lead" in shell("send --me ann --task T1 --no-wait 'Which key?'")
    shell("task submit T1 --me ann --note 'It passes'")
    assert "Fix \\x1b[2Ja" in shell("tasks")
    shell("task accept T1 --me lead")

    assert json.loads(shell("tasks --json")) == {"tasks": []}
    [task] = json.loads(shell("tasks --all --json"))["tasks"]
    assert (task["id"], task["status"], task["owner"]) == ("T1", "done", "ann")
    assert task["paths"] == ["src/a.py", "port:8000"]
    assert [event["action"] for event in json.loads(shell("tasks T1 --json"))["events"]] == [
        "add", "take", "submit", "accept"
    ]  # fmt: skip
    assert "does not go with" in shell("task cancel 1 --paths a.py", 1)


def test_the_human_leads_from_a_terminal_and_no_agent_reviews_in_their_place(site, shell, ann, bob):
    assert shell("task add 'Fix a' --paths a.py --brief 'Keep it small'").startswith("Added T1.")
    shell("task add Later --after T1")
    shell("task assign T1 --to ann")
    assert "human (human) -> ann [handoff]: T1 is yours: Fix a\n  Keep it small" in ann.read()
    ann.do("take")
    assert "to the human" in ann.do("submit", to="bob")
    assert [need["text"] for need in needs(site)] == ["T1 waits for your review: Fix a"]
    assert "waits for the human" in bob.cannot("accept")
    assert "only its lead" in bob.cannot("cancel")

    shell("task return T1 --note 'Add a test'")
    assert "(human) -> ann [handoff]: Returned T1" in ann.read()
    assert not needs(site)
    ann.do("submit")
    for variable in ("CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID", "GEMINI_CLI"):
        assert "as the human" in shell("task accept T1", 1, env={variable: "1"})
    assert site.api("tasks/update", "token", room="ember", cwd="", task="1", action="accept").status_code in (401, 403)
    assert shell("task accept T1") == "Accepted T1. T2 is ready. It has no owner yet.\n"
    shell("task cancel T2")
    assert (standing(site), standing(site, "T2")) == (("done", "ann"), ("cancelled", None))


def test_a_look_at_the_room_puts_up_with_the_name_that_every_other_call_has(site, ember, lead, ann):
    ann.do("take", lead.add())

    assert "T1 taken by ann" in lead.call("tasks")
    assert "T1 in" in lead.call("changes", of="T1")
    assert "ann" in lead.call("who")
    assert "T1 taken by ann" in site.cli("tasks", "--me", "lead", cwd=ember).stdout
