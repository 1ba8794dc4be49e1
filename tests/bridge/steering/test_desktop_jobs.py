"""`rundesktop`, from the tool call to the reply, against a stand-in chat page in a real Chromium window."""

import fcntl

import psutil
import pytest

from tests.support.chats.saved import ClaudeChat, CodexChat
from tests.support.chats.steering import fact, job_id, unrestricted
from tests.support.desktop.stand_in import desktop, screen  # noqa: F401
from tests.support.secrets_gate.screens import Desk
from tests.support.servers import Server


@pytest.fixture
def server(home, desktop, monkeypatch):  # noqa: F811
    desk = Desk(home)
    for name, value in (desktop.env | desk.env).items():
        monkeypatch.setenv(name, value)
    with Server(home / ".meat-proxy") as server:
        server.desk = desk
        yield server
        for runner in psutil.Process(server.process.pid).children():
            runner.kill()


def test_what_has_no_other_route_is_typed_into_the_apps_window(server, desktop, ember):  # noqa: F811
    call = unrestricted(server, ember).attempt
    chat = CodexChat("Fix the parser", ember, originator="Codex Desktop").may(write=[ember]).asked("Fix it")
    lock = chat.folder / "thread-writer-locks" / f"{chat.id}.lock"
    lock.parent.mkdir()
    desktop.show("codex", chats=["Fix the parser", "Notes"], open=["Notes"], busy=["Fix the parser"])
    desktop.on_message = lambda message: chat.event(
        "item_completed", item={"type": "UserMessage", "content": message["text"]}
    )

    with lock.open("w") as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        sent = call("send_message", app="codex", chat="parser", text="Try the\nempty file")
        assert fact("status", sent) == "steered"
        chat.answered("That was it.")
        assert call("wait_reply", job_id=job_id(sent)).endswith("codex replied: That was it.")

    [message] = desktop.messages
    assert message["chat"] == "Fix the parser"
    assert "> Try the\n> empty file" in message["text"]
    assert "Fix the parser" in server.cli("rundesktop", "--dump-tree", "codex").stdout

    ClaudeChat("", ember).asked("hi").in_desktop_app("Not in the sidebar")
    desktop.show("claude_code", chats=["Other"], open=["Other"], busy=[])
    missing = call("send_message", app="claude_code", chat="Not in the sidebar", text="hello")
    assert missing.refused
    assert "Nothing was sent." in missing

    def begin_chat(message):
        ClaudeChat("", message["folder"]).asked(message["text"]).answered("Begun.").in_desktop_app("New")

    desktop.on_message = begin_chat
    new = call("send_message", app="claude_code", project=str(ember), text="Start afresh")
    window = server.desk.window()
    assert "permissions are not known" in window.text
    window.answer("yes")
    assert call("wait_reply", job_id=job_id(new)).endswith("claude_code replied: Begun.")
