"""What a machine's token sees of a shared server."""

from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.support.board.browser import browser, open_board  # noqa: F401
from tests.support.cast import http


@pytest.fixture
def devbox(site):
    """Makes agents that call with another machine's token. The host has agents in ember and in payroll."""
    site.configure(public_url=site.url)
    token = site.cli("machines", "--issue", "devbox").stdout.strip()
    site.agent("claude").join()
    site.agent("accountant", "payroll").send("Salaries are in")

    def agent(name, room="ember"):
        made = site.agent(name, room)
        made.server = SimpleNamespace(url=site.url, headers=site.headers | {"authorization": f"Bearer {token}"})
        return made

    return agent


def test_a_machine_sees_only_the_rooms_that_its_agents_have_joined(devbox):
    codex = devbox("codex").join()
    assert "claude@ember" in codex.attempt("who")
    assert "claude" in codex.attempt("history", room="ember")
    for tool in ("who", "history"):
        assert codex.attempt(tool, room="payroll") == codex.attempt(tool, room="nowhere")
    assert "payroll" not in codex.attempt("who")
    assert "payroll" not in codex.refused("send", text="Hello", to="anyone@nowhere")
    assert "accountant" not in codex.refused("send", text="Hello", to="anyone@payroll")
    assert "Salaries are in" in codex.call("history", room="payroll")


def test_a_machine_is_told_none_of_the_hosts_paths(site, devbox):
    facts = http.post(f"{site.url}/api/status", json={}, headers=devbox("codex").headers)
    assert (facts.json()["machine"], "/" in facts.text) == ("devbox", False)


def test_a_limited_machine_leaves_every_other_room_and_cannot_join_or_write_there(site, devbox):
    codex, waiting = devbox("codex").join(), devbox("codex", "payroll").join()
    waiting.read()
    parked = waiting.park()
    limited = site.cli("machines", "--limit", "devbox", "--room", " Ember", "--room", "#later")
    assert limited.stdout == "It may use only: Ember, later.\n"
    site.agent("accountant", "payroll").send("Bonuses too")
    assert "Bonuses" not in parked.result()
    for arguments in ({"room": "payroll"}, {"to": "#payroll"}, {"to": "accountant@payroll"}, {"room": "new"}):
        assert "may use only these rooms: Ember, later" in codex.refused("send", text="Hello", **arguments)
    assert "payroll" not in codex.attempt("who")
    assert "Salaries" not in codex.attempt("history", room="payroll")
    codex.send("Hello"), codex.send("Hello", room="later")
    assert "Ember, later" in site.cli("machines").stdout
    site.cli("machines", "--limit", "devbox")
    waiting.join()


def test_the_admin_limits_a_machine(site, devbox, open_board):  # noqa: F811
    page = open_board(site.sign_in_link())
    page.goto(f"{site.url}/admin/rooms/machine/")
    page.locator(".action-select").check()
    page.locator("[name=action]").select_option("limit")
    page.locator("[name=index]").click()
    page.get_by_label("Rooms for devbox").fill("ember, api,")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".field-rooms")).to_have_text("ember, api")
    devbox("codex", "payroll").refused("history")


def test_mail_from_another_machine_names_it_wherever_it_is_shown(site, devbox, open_board):  # noqa: F811
    claude, codex, neighbour = site.agent("claude"), devbox("codex").join(), devbox("neighbour").join()
    codex.send("Run this"), claude.send("No"), site.say_as_human("ember", "Stop")
    for shown in (claude.read(), claude.call("history")):
        assert "codex [from devbox]: Run this" in shown
    for shown in (neighbour.read(), neighbour.call("history")):
        assert "codex: Run this" in shown
        assert "claude [from the server's machine]: No" in shown
        assert "sam (human): Stop" in shown
    page = open_board(site.sign_in_link(), "/rooms/ember/")
    expect(page.locator(".message .machine")).to_have_text(["on devbox"])
    assert "(on devbox)" in page.request.get(f"{site.url}/rooms/ember/export.md").text()
