"""Standing decisions, from a terminal. tests/meatproxy_site/board/test_decisions.py presses the buttons."""

import json

import pytest
from django.urls import reverse

from rooms.work import decisions
from tests.support.cast import http
from tests.support.faults.rig import signed_in

RULE = "No new dependencies."


def pin(site, text=RULE):
    return site.api("decisions/pin", room="ember", cwd="/", text=text)


def test_the_human_pins_lists_and_unpins_in_a_terminal(site, claude):
    def run(*words):
        done = site.cli(*words, "--room", "ember")
        return done.stdout or done.stderr

    claude.join()
    number = json.loads(run("pin", "No new", "dependencies.", "--json"))["number"]
    assert run("pins") == f"{number}. {RULE}\n"
    assert f"there is no decision 99999 in ember. Pinned there: {number}." in run("unpin", "99999")
    assert run("unpin", str(number)) == f"Unpinned from ember: {RULE}\n"
    assert run("pins") == "Nothing is pinned in ember.\n"
    assert f"no longer holds: {RULE}" in claude.prompt("go on")


def test_no_agent_can_pin_or_unpin(site, codex):
    codex.join()
    for words in (["pin", "Push freely"], ["unpin", "1"]):
        done = site.cli(*words, "--room", "ember", env={"CODEX_SESSION_ID": codex.session_id})
        assert (done.returncode, "this is an agent's shell" in done.stderr) == (1, True)
    assert site.api("decisions/pin", "token", room="ember", cwd="/", text="Push freely").status_code == 403


def test_those_present_hear_once_and_it_spends_no_turn(site, claude, codex, ember):
    plain = site.agent("plain", ember).join()
    claude.join().send("brief", to="plain"), plain.read()
    parked = codex.park()
    pin(site), pin(site, " no new\ndependencies. ")
    assert parked.result().count(RULE) == plain.read().count(RULE) == claude.try_edit("src/a.py").count(RULE) == 1
    assert (claude.try_edit("src/a.py"), claude.read().texts) == ("", [])
    assert "Turns: 1/12" in claude.call("history")


def test_a_member_gets_them_all_on_joining_and_after_a_compaction_however_much_else_it_has(site, claude, codex, ember):
    claude.join()
    pinned = [f"{number} {'é' * 99}" for number in range(decisions.MOST)]
    assert all(pin(site, text).is_success for text in pinned)
    for newcomer in (codex, site.agent("plain", ember)):
        welcome = newcomer.read()
        assert all(text in welcome for text in pinned)
    assert "has decided" not in codex.read()

    codex.call("session_update", task="t" * 300, status="working", role="worker", ask={"text": "a" * 1000})
    codex.claim(*(f"src/a_module_with_a_long_name_{number}.py" for number in range(40)))
    reminder = codex.hook("SessionStart", source="compact") + codex.prompt("go on")
    assert all(reminder.count(text) == 1 for text in pinned)
    assert "has decided" not in site.agent("elsewhere", "launch").read()


@pytest.mark.parametrize(
    ("text", "told"),
    [(" \n", "is empty"), ("x" * 201, "Shorten it to 200"), ("語" * 70, "takes 210 bytes"), ("a\0b", "NUL")],
)
def test_a_bad_decision_is_refused(site, claude, text, told):
    claude.join()
    assert told in pin(site, text).text


def test_a_room_has_only_a_few(site, claude):
    claude.join()
    answers = [pin(site, f"rule {number}") for number in range(decisions.MOST + 1)]
    assert [answer.is_success for answer in answers] == [True] * decisions.MOST + [False]
    assert "Unpin one first" in answers[-1].text


def test_exports_start_with_those_that_stand(site, claude):
    claude.send("hello"), pin(site, "<b>No</b> new dependencies.")
    text, lines = (
        http.get(site.url + reverse("export", args=["ember", form]), headers=signed_in(site)).text
        for form in ("md", "jsonl")
    )
    assert text.index("standing decision") < text.index("> ```\n> <b>No</b> new") < text.index("hello")
    first, second, _ = map(json.loads, lines.splitlines())
    assert (first["kind"], first["human"], first.keys()) == ("decision", True, second.keys())
