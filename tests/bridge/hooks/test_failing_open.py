"""The installed hook command, as a real process."""

import json
import shutil
import socket
from contextlib import suppress

import pytest

from bridge.hooks import program
from rooms.models import Chat
from tests.support.cast import in_background
from tests.support.installed_hooks import run
from tests.support.isolation import free_port

DENIAL = b'{"hookSpecificOutput": {"permissionDecision": "deny"}}'
ANSWERS = {
    "hung": None,
    "silent": b"",
    "500": b"HTTP/1.1 500 Oops\r\n\r\nTraceback",
    "not http": b"\xff\x00 nonsense",
    "another program": b"HTTP/1.1 200 OK\r\n\r\n" + DENIAL,
    "cut short": b"HTTP/1.1 200 OK\r\nMeat-Proxy-Verdict: 99\r\n\r\n" + DENIAL,
}


@pytest.fixture
def edit(claude, codex):
    """A payload that a working hook denies."""
    codex.claim("src")
    return json.dumps(claude.payload("PreToolUse", **claude.editing("src/a.py"))).encode()


@pytest.fixture
def copy(site, home):
    """A second home for the hook to be broken in, and the two commands that run it there."""
    folder = home / "it's a copy"
    folder.mkdir()
    for name in ("hook.py", "token", "address"):
        shutil.copy(site.home / name, folder)
    site.configure(home=folder)
    return folder, [program.command("claude"), program.rewake_command("claude")]


def test_the_installed_command_and_the_verb_give_the_same_denial(site, edit, copy):
    _, (command, _) = copy
    _, verdict, _ = run(command, edit)
    assert json.loads(verdict)["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert site.cli("hook", "claude", input="\ufeff" + edit.decode()).stdout == verdict.decode()


@pytest.mark.parametrize("answer", ANSWERS)
def test_a_server_that_misbehaves_is_passed_over(edit, copy, answer):
    folder, commands = copy
    with socket.create_server(("127.0.0.1", 0)) as impostor:

        def serve():
            while ANSWERS[answer] is not None:
                with impostor.accept()[0] as connection, suppress(OSError):
                    connection.recv(65536)
                    connection.sendall(ANSWERS[answer])

        in_background(serve)
        (folder / "address").write_text(f"http://127.0.0.1:{impostor.getsockname()[1]}")
        assert list(map(run, commands, [edit, edit])) == [(0, b"", b"")] * 2


@pytest.mark.parametrize(
    ("name", "content"),
    [("address", f"http://127.0.0.1:{free_port()}"), ("token", "wrong"), ("hook.py", None), ("hook.py", "exit(2)")],
    ids=["server down", "wrong token", "product removed", "script exits 2"],
)
def test_a_broken_install_is_passed_over(edit, copy, name, content):
    folder, commands = copy
    (folder / name).write_text(content) if content else (folder / name).unlink()
    assert list(map(run, commands, [edit, edit])) == [(0, b"", b"")] * 2


def test_a_bad_payload_is_passed_over(site, edit):
    odd = json.loads(edit) | {"tool_input": 7, "cwd": ["x"], "tool_name": "Edit"}
    for payload in (b"", b"{", b"[]", b"\xff", b"[" * 100_000, json.dumps(odd).encode(), b" " * 2**25 + b"{}"):
        assert run(program.command("claude"), payload) == (0, b"", b"")


def test_a_payload_too_large_to_send_is_denied_while_another_agent_holds_a_claim(site, edit, codex):
    assert b"the call is over 8 MiB" in run(program.command("claude"), edit + b" " * 2**25)[1]
    codex.call("release")
    assert run(program.command("claude"), edit + b" " * 2**25) == (0, b"", b"")


def test_the_verb_is_given_the_event_that_a_payload_lacks(site, claude, ember):
    claude.claim("README.md")
    edit = {"sessionId": "one", "cwd": str(ember), "toolName": "edit", "toolArgs": {"path": "README.md"}}
    assert '"deny"' in site.cli("hook", "copilot", "preToolUse", input=json.dumps(edit)).stdout


def test_the_verb_never_exits_2(site):
    for arguments in ([], ["gemini"], ["claude", "--nonsense"]):
        done = site.cli("hook", *arguments, input="{}", env={"MEATPROXY_MAX_TURNS": "many"})
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_the_hook_sends_only_the_listed_variables_and_imports_no_django(site, claude, edit, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "canary")
    monkeypatch.setenv("TMUX_PANE", "%7")
    done = site.cli("hook", "claude", input=edit.decode())
    assert "deny" in done.stdout
    environment = Chat.objects.get(session_id=claude.session_id).environment
    assert environment["TMUX_PANE"] == "%7"
    assert "canary" not in str(environment)
    imports = run("python -I -X importtime -m meatproxy_site hook claude", edit)[2]
    assert b"bridge.hook" in imports
    assert b"django" not in imports
