"""The installed lines in real shells. Those for Windows run in the PowerShell of this system."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from bridge import hook
from bridge.clients import registry
from bridge.clients.capabilities import INSTALLING
from bridge.hooks import payloads, program
from bridge.installing import offers
from bridge.installing.entries import hook_entries, trials
from bridge.installing.settings_files import parts
from rooms.home import command_lines, interpreter
from tests.support.isolation import need, need_tool

AWKWARD = "Zoë O'Neil\u2019s $HOME %PATH% & (世界) [1] `x`;#"
CLIENTS = ["claude", "codex", "gemini", "copilot", "opencode"]


@pytest.fixture
def folder(site, home, monkeypatch):
    """It is the home, and holds the Python."""
    folder = home / AWKWARD
    folder.mkdir()
    for name in ("hook.py", "token", "address"):
        shutil.copy(site.home / name, folder)
    (folder / "python").symlink_to(sys.executable)
    monkeypatch.setattr(program, "PYTHON", str(folder / "python"))
    site.configure(home=folder)
    return folder


@pytest.fixture
def windows(monkeypatch):
    pwsh = need_tool("pwsh")
    monkeypatch.setattr(trials, "POWERSHELLS", (pwsh,))
    monkeypatch.setattr(command_lines, "ON_WINDOWS", True)
    monkeypatch.setenv("POWERSHELL_TELEMETRY_OPTOUT", "1")
    monkeypatch.setenv("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1")


def wire(client):
    """Only what runs the hook program."""
    wanted = [part for part in INSTALLING.require(client).parts(with_dialogs=True) if part.name in ("hooks", "plugin")]
    parts.adding(wanted).apply()
    return wanted


def run(client, payload, *arguments):
    command = trials.as_client_runs(registry.named(client), program.running(client, *arguments))
    done = subprocess.run(command, input=payload, capture_output=True, timeout=60)
    return done.returncode, done.stdout, done.stderr


@pytest.fixture
def edit(claude, codex):
    """A payload that a working hook denies."""
    codex.claim("src/é世.py")
    return json.dumps(claude.payload("PreToolUse", **claude.editing("src/é世.py")), ensure_ascii=False).encode()


@pytest.mark.parametrize("shell", ["dash", "bash", "zsh"])
def test_the_lines_run_in_each_posix_shell(edit, folder, shell):
    def run_line(line, payload):
        return subprocess.run([need(shell), "-c", line], input=payload, capture_output=True)

    verdict = json.loads(run_line(program.command("claude", with_pid=True), edit).stdout)
    assert "src/é世.py" in verdict["hookSpecificOutput"]["permissionDecisionReason"]
    woken = run_line(program.rewake_command("claude"), trials.PAYLOAD)
    assert (woken.returncode, woken.stdout, woken.stderr) == (2, b"", hook.answer_to_trial(trials.PAYLOAD))


@pytest.mark.parametrize("client", CLIENTS)
def test_on_windows_each_clients_line_runs_and_is_known_again(folder, windows, client):
    wired = wire(client)
    assert [check.state for check in trials.checks(registry.named(client), wired)] == ["ok"]
    assert hook_entries.homes_in(wired) == (set() if client == "opencode" else {folder})
    assert not parts.adding(wired).is_needed
    assert parts.removing(wired).after is None


def test_on_windows_the_dialogs_stay_on_through_a_later_install(folder, windows):
    wire("claude")
    [hooks] = [part for part in INSTALLING.require("claude").parts() if part.name == "hooks"]
    assert hooks.is_current()


@pytest.mark.parametrize("client", ["claude", "codex"])
def test_on_windows_a_denial_comes_back_in_ascii_which_no_code_page_changes(edit, folder, windows, client):
    code, verdict, complaint = run(client, edit if client == "claude" else patch(edit))
    assert (code, complaint, verdict.isascii()) == (0, b"", True)
    assert "src/é世.py" in json.loads(verdict)["hookSpecificOutput"]["permissionDecisionReason"]


def patch(edit):
    command = "*** Begin Patch\n*** Add File: src/é世.py\n+x\n*** End Patch"
    use = {"session_id": "another", "tool_name": "apply_patch", "tool_input": {"command": command}}
    return json.dumps(json.loads(edit) | use, ensure_ascii=False).encode()


@pytest.mark.parametrize("script", [None, "raise SystemExit(2)", "not Python"])
def test_on_windows_a_missing_or_broken_script_is_silent_and_blocks_nothing(folder, windows, script):
    (folder / "hook.py").write_text(script) if script else (folder / "hook.py").unlink()
    assert run("claude", b"{}") == run("claude", b"{}", "rewake") == run("codex", b"{}") == (0, b"", b"")


def test_on_windows_a_missing_python_is_silent_and_blocks_nothing(folder, windows):
    (folder / "python").unlink()
    assert run("gemini", b"{}") == (0, b"", b"")


def test_on_windows_a_client_that_names_no_process_is_found_above_its_shell(folder, windows):
    (folder / "hook.py").write_text(f"import os; print(os.environ[{hook.SHELL_PID!r}], flush=True); input()")
    command = trials.as_client_runs(registry.named("gemini"), program.running("gemini"))
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as shell:
        body = b"%s=%s\0" % (hook.SHELL_PID.encode(), shell.stdout.readline().strip())
        parsed = payloads.parse("gemini", "", body + b'{"session_id": "a", "hook_event_name": "BeforeAgent"}')
    assert parsed.environment == {hook.PARENT_PID: str(os.getpid())}


def test_a_line_to_type_into_powershell_keeps_its_words_and_variables(folder, windows):
    words = ["-a.b", "1e3", "@x", "--", "a,b", AWKWARD]
    echo = "import json, os, sys; print(json.dumps([os.getenv(sys.argv[1]), *sys.argv[2:]]))"
    line = command_lines.for_typing([str(folder / "python"), "-c", echo, "NAME", *words], {"NAME": AWKWARD})
    printed = subprocess.check_output([trials.POWERSHELLS[0], "-NoProfile", "-Command", line])
    assert json.loads(printed) == [AWKWARD, *words]


def test_on_windows_no_setting_is_offered_that_could_not_wake_a_chat(monkeypatch):
    monkeypatch.setattr(command_lines, "ON_WINDOWS", True)
    assert [name for name, client in registry.CLIENTS.items() if offers.parts(client)] == ["copilot"]


def test_a_token_command_that_does_not_run_is_a_failure(folder, monkeypatch):
    monkeypatch.setattr(interpreter, "PYTHON", str(folder / "gone"))
    [entry, *_] = INSTALLING.require("codex").parts()
    parts.adding([entry]).apply()
    failures = [check for check in trials.checks(registry.named("codex"), [entry]) if check.state == "fail"]
    assert [check.name for check in failures] == ["token command"]
