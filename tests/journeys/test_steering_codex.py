"""What the real Codex asks its person, shows to other users, and keeps elsewhere."""

import pytest

from bridge.clients.codex import transcripts
from tests.support.cast import http
from tests.support.clients import product
from tests.support.clients.product import SERVER


def test_codex_runs_no_tool_unasked_but_the_pre_approved(rig):
    server = product.start(rig)
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    tools = http.post(f"{server.url}/mcp", json=listing, headers=server.headers).json()["result"]["tools"]
    pre_approved = {"send", "wait", "history", "claim", "release", "who", "rename"}
    pre_approved |= {"session_update", "session_ask", "message_ack", "message_status"}
    pre_approved |= {"task_add", "task_update", "tasks", "changes", "launch"}
    others = [tool["name"] for tool in tools if tool["name"] not in pre_approved]
    assert {"read_chat", "list_chats", "wait_reply", "ask_user"} <= set(others)

    rig.codex.headless("look around")
    rig.codex.shown()
    for tool in others:
        rig.codex.mcp(SERVER, tool)
        assert "approval is unavailable" in rig.codex.shown().text, tool
    rig.codex.say("I may not.")

    window = rig.codex.tui("look around")
    rig.codex.shown()
    rig.codex.mcp(SERVER, "list_projects", app="codex")
    window.wait_for("Allow")
    window.press("Enter")
    assert f"{rig.project}: 2 chats" in rig.codex.shown().text


@pytest.mark.parametrize("written", ["~/databases", "../databases", None])
def test_chats_are_found_where_codex_keeps_its_databases(rig, monkeypatch, written):
    rig.env["CODEX_SQLITE_HOME"] = str(rig.home / ("overruled" if written else "databases"))
    monkeypatch.setenv("CODEX_SQLITE_HOME", rig.env["CODEX_SQLITE_HOME"])
    if written:
        rig.codex.config.write_text(f'sqlite_home = "{written}"\n{rig.codex.config.read_text()}')
    run = rig.codex.headless("Hello")
    rig.codex.shown()
    rig.codex.say("Hello.")
    run.wait()

    assert list(rig.home.glob("databases/state_*.sqlite"))
    assert [chat.title for chat in transcripts.saved_chats()] == ["Hello"]
