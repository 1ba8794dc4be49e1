"""The real TUIs, with the test playing their models and a real browser on the board."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.board.browser import browser, open_board, visit  # noqa: F401
from tests.support.clients import product
from tests.support.entries import answer, entries, wait_for_asks
from tests.support.waiting import wait_until
from tests.support.waking.players import Player


def question(text, *labels, **fields):
    options = [{"label": label, "description": f"Choose {label}"} for label in labels]
    return {"question": text, "header": "Choice", "options": options, **fields}


def card(board, text):
    return board.locator(".need", has_text=text)


def write(board, text, words):
    card(board, text).get_by_role("textbox").fill(words)
    board.keyboard.press("Enter")


def close_dialog(terminal, key, hint):
    """Claude ignores a key that comes just after its dialog opens."""
    terminal.wait_for(hint)
    wait_until(lambda: hint not in terminal.screen() or terminal.press(key), "the dialog to close")


@pytest.fixture
def wired(rig):
    return product.start(rig, "--dialogs")


def test_claudes_dialogs_are_answered_from_the_board_the_shell_or_the_terminal(rig, wired, open_board):  # noqa: F811
    claude = Player(wired, rig.claude, "--permission-mode", "default").join()
    board, terminal = open_board(wired.sign_in_link(), "/needs-you/"), claude.terminal

    def ask(*questions):
        rig.claude.call("AskUserQuestion", questions=[each | {"multiSelect": False} for each in questions])
        terminal.wait_for(questions[0]["question"])
        return wait_for_asks(wired, "claude", *(each["question"] for each in questions))

    def propose(plan):
        plan_file.parent.mkdir(exist_ok=True)
        plan_file.write_text(plan)
        rig.claude.call("ExitPlanMode")
        expect(card(board, "Go ahead with this plan?")).to_contain_text(plan)

    ask(question("Which database?", "SQLite", "Postgres"), question("Which port?", "80", "443"))
    card(board, "Which database?").get_by_role("button", name="Postgres").click()
    write(board, "Which port?", "8443, for now")
    told = claude.shown()
    assert '"Which database?"="Postgres"' in told
    assert '"Which port?"="8443, for now"' in told

    [late] = ask(question("Which colour?", "red", "blue"))
    close_dialog(terminal, "Enter", "enter to select")
    assert '"Which colour?"="red"' in claude.shown()
    expect(card(board, "Which colour?")).to_have_count(0)
    refused = wired.cli("answer", "claude", "--ask-at", late["raised_at"], "blue")
    assert "closed in the agent's terminal" in refused.stderr

    [survivor] = ask(question("Which size?", "small", "large"))
    wired.kill()
    wired.start()
    assert wait_for_asks(wired, "claude", "Which size?") == [survivor]
    assert wired.cli("answer", "claude", "--ask-at", survivor["raised_at"], "--option", "2").returncode == 0
    assert '"Which size?"="large"' in claude.shown()

    ask(question("Which shape?", "round", "square"))
    close_dialog(terminal, "Escape", "enter to select")
    wait_for_asks(wired, "claude")

    claude.prompt("plan it")
    rig.claude.call("EnterPlanMode")
    plan_file = Path(re.search(r"/\S+/plans/\S+\.md", claude.shown())[0])
    visit(board, "/needs-you/")
    propose("Rewrite everything")
    write(board, "Rewrite everything", "Yes, but smaller")
    assert "did not approve the plan, and said: Yes, but smaller" in claude.shown()
    propose("Change two lines")
    close_dialog(terminal, "Escape", "1. Yes")
    wait_for_asks(wired, "claude")
    claude.prompt("try again")
    propose("Change one line")
    card(board, "Change one line").get_by_role("button", name="Approve the plan").click()
    assert "User has approved your plan" in claude.shown()
    assert claude.read().startswith("No new messages")
    terminal.wait_for("manual mode on")


def test_codexs_questions_are_answered_from_the_board_or_the_terminal(rig, wired, open_board):  # noqa: F811
    codex = Player(wired, rig.codex).join()
    board, terminal = open_board(wired.sign_in_link(), "/needs-you/"), codex.terminal

    def ask(text, *options):
        rig.codex.call("request_user_input", questions=[question(text, *options, id="choice")])
        terminal.wait_for(text)
        return wait_for_asks(wired, "codex", text)

    # Outside Plan mode the hook fires and the tool then fails, so there is nothing to answer.
    rig.codex.call("request_user_input", questions=[question("Never shown?", "yes", "no", id="choice")])
    codex.shown()
    later = [{"title": "Merge <api> first?", "options": ["api first", "mobile first"]}, {"title": "Tag it?"}]
    rig.codex.call("request_user_input_async", questions=later)
    codex.shown()
    codex.rest()
    card(board, "Merge <api> first?").get_by_role("button", name="mobile first").click()
    assert '"answer":"mobile first"' in codex.shown()
    terminal.wait_for("Re: Merge <api> first?")
    codex.rest()
    wait_for_asks(wired, "codex", "Tag it?")

    terminal.press("BTab")
    terminal.wait_for("Plan mode")
    codex.prompt("tag it next week")
    wait_for_asks(wired, "codex")

    ask("Which database?", "SQLite", "Postgres")
    wired.kill()
    wired.start()
    wait_for_asks(wired, "codex", "Which database?")
    write(visit(board, "/needs-you/"), "Which database?", "DuckDB")
    assert '{"choice":{"answers":["DuckDB"]}}' in codex.shown()

    [late] = ask("Which colour?", "red", "blue")
    terminal.press("Enter")
    assert '["red"]' in codex.shown()
    expect(card(board, "Which colour?")).to_have_count(0)
    refused = wired.cli("answer", "codex", "--ask-at", late["raised_at"], "blue")
    assert "closed in the agent's terminal" in refused.stderr

    [dismissed] = ask("Which size?", "small", "large")
    assert wired.cli("dismiss", "codex", "--ask-at", dismissed["raised_at"]).returncode == 0
    terminal.press("Enter")
    assert '["small"]' in codex.shown()

    ask("Which shape?", "round", "square")
    terminal.press("Escape")
    wait_for_asks(wired, "codex")

    codex.prompt("ask once more")
    rig.codex.call("request_user_input_async", questions=[{"title": "Release it?"}])
    codex.shown()
    codex.rest()
    [orphan] = wait_for_asks(wired, "codex", "Release it?")
    (rig.home / ".codex/app-server-control/app-server-control.sock").unlink()
    assert answer(wired, "codex", orphan, "On Monday").is_success
    reader = wired.agent("reader", rig.project)
    wait_until(lambda: "Answer to your ask: On Monday" in reader.call("history"), "the answer to go as a message")
    assert "Never shown?" not in reader.call("history")


def test_an_orchestrator_runs_two_workers_and_one_asks_the_human(rig, open_board):  # noqa: F811
    server = product.start(rig)
    board = open_board(server.sign_in_link(), "/work-list/")
    api = Player(server, rig.codex, name="api").join().rest()
    mobile = Player(server, rig.codex, name="mobile").join().rest()
    lead = Player(server, rig.claude, name="lead")
    lead.call("session_update", task="Ship rate limits", status="working", role="lead")

    def tool(player, name, **arguments):
        player.client.mcp(product.SERVER, name, **arguments)
        return player.shown()

    def brief(worker, text):
        sent = lead.call("send", to=worker.name, kind="handoff", text=text, wait=False)
        number = int(sent.partition("Sent #")[2].split()[0])
        worker.is_woken_for(text)
        tool(worker, "message_ack", me=worker.name, id=number)
        worker.call("session_update", task=text, status="working", role="worker", lane=worker.name, ticket="ENG-12")
        return number

    first = brief(api, "Add the limiter")
    api.call("session_ask", text="Per user or per key?", options=["per user", "per key"])
    api.rest()
    second = brief(mobile, "Handle status 429")
    mobile.call("session_update", task="Handle status 429", status="done", lane="mobile")
    mobile.call("send", text="It retries now.", reply_to=second, wait=False)
    mobile.rest()

    assert "It retries now." in lead.read()
    assert "api: acknowledged" in tool(lead, "message_status", me="lead", id=first)
    assert "mobile: replied in #" in tool(lead, "message_status", me="lead", id=second)
    working = tool(lead, "who", room=lead.room, runtime="codex", status="working")
    assert "api@project (codex, idle" in working
    assert "Per user or per key? [per user] [per key]" in working
    assert "mobile" not in working
    lead.rest()

    expect(board.locator("tbody", has_text="Handle status 429")).to_contain_text("done")
    board.get_by_role("link", name="Asks: Per user or per key?").click()
    card(board, "Per user or per key?").get_by_role("button", name="per key").click()
    assert "(human) -> api [re #" in api.is_woken_for("Answer to your ask: per key")
    api.call("session_update", task="Add the limiter", status="done", lane="api")
    api.call("send", text="It limits by key.", reply_to=first, wait=False)
    api.rest()

    lead.is_woken_for("It limits by key.")
    assert "session_update" in rig.claude.history[-2].text
    assert entries(server)["lead"]["needs_update"]
    lead.call("session_update", task="Ship rate limits", status="done", role="lead")
    assert {(each["status"], each["needs_update"]) for each in entries(server).values()} == {("done", False)}

    # Without `install --dialogs`, a dialog stays in its terminal.
    rig.claude.call("AskUserQuestion", questions=[question("Release it?", "yes", "no", multiSelect=False)])
    close_dialog(lead.terminal, "Enter", "enter to select")
    lead.shown()
    assert "Release it?" not in server.agent("reader", rig.project).call("history")
