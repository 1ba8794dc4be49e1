"""Starting the server: now, at login, and again after a change."""

import os
import shlex
import signal
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace
from unittest.mock import MagicMock

import psutil
import pytest

from bridge.installing.services import run_key
from rooms.home.config import config
from tests.support.installing.machine import SERVICE_FILES, Machine, give_manager, headers_from, read
from tests.support.isolation import free_port, need
from tests.support.launching.crew import Crew, stand_ins  # noqa: F401
from tests.support.waiting import PATIENCE, wait_until

IMPORTS = "from bridge.clients.registry import chat_variables; from rooms.home.starting import ensure_server"
ENSURE_SERVER = [sys.executable, "-I", "-c", f"{IMPORTS}; print(ensure_server(chat_variables()))"]


@pytest.fixture
def machine(home):
    """Its home has a name that needs every kind of quoting."""
    machine = Machine(home, 'Zoë\'s "100%h" $HOME')
    yield machine
    machine.switch_off()


@pytest.mark.parametrize("manager", SERVICE_FILES)
def test_the_service_runs_with_the_settings_given_at_install_until_uninstall(machine, manager):
    file = give_manager(machine, manager)
    given = {"MEATPROXY_MAX_TURNS": "7", "CODEX_HOME": str(machine.user / ".codex"), "OPENAI_API_KEY": "sk-x"}
    assert "and at every login" in machine.run("install", env=given)

    pid = machine.pid()
    assert pid == int((machine.programs / "job").read_text())
    assert psutil.Process(pid).environ().keys() - {"LC_CTYPE", "INVOCATION_ID"} == {
        "MEATPROXY_HOME",
        "CODEX_HOME",
        "PATH",
    }
    assert "/7" in machine.agent("claude").call("history")
    assert machine.checks()["Server: service"]["state"] == "ok"
    assert "already running" in machine.run("install", env=given)
    assert machine.pid() == pid

    file.rename(aside := file.with_name("aside"))
    assert "is missing" in machine.failures()["Server: service"]
    aside.rename(file)

    machine.run("uninstall")
    assert not machine.is_up()
    assert not file.exists()
    assert not (machine.programs / "job").exists()
    assert (machine.home / "meat-proxy.db").exists()


def test_launchd_starts_the_server_though_it_is_still_unloading_the_last_and_puts_off_the_start(machine):
    give_manager(machine, "launchctl")
    for quirk in ("unloading", "on-demand"):
        (machine.programs / quirk).touch()
    assert "and at every login" in machine.run("install")
    assert machine.pid() == int((machine.programs / "job").read_text())


def test_systemd_itself_accepts_the_unit_and_a_failed_registration_is_reported(machine):
    analyze = need("systemd-analyze")
    unit = give_manager(machine, "systemctl")
    (machine.programs / "broken").touch()
    done = machine.cli("install")
    assert done.returncode == 1
    assert "Failed to connect to bus. The server is running for now, but will not start at login" in done.stderr
    assert machine.is_up()

    verify = [analyze, "--user", "--recursive-errors=no", "verify", unit]
    verdict = subprocess.run(verify, capture_output=True, text=True)
    assert (verdict.returncode, verdict.stderr) == (0, "")
    parsed = subprocess.run(verify, env=os.environ | {"SYSTEMD_LOG_LEVEL": "debug"}, capture_output=True, text=True)
    assert f"Environment: MEATPROXY_HOME={machine.home}\n" in parsed.stdout
    assert "StandardOutput: null" in parsed.stdout


def test_the_run_key_names_a_script_that_starts_the_server_with_no_environment(machine, monkeypatch):
    values = {}
    winreg = SimpleNamespace(
        HKEY_CURRENT_USER="HKCU",
        REG_SZ=1,
        CreateKey=MagicMock(),
        SetValueEx=lambda key, name, _, kind, value: values.update({name: value}),
        QueryValueEx=lambda key, name: (values[name], 1),
        DeleteValue=lambda key, name: values.pop(name),
    )
    machine.wire()
    monkeypatch.setitem(sys.modules, "winreg", winreg)
    with monkeypatch.context() as patch:
        patch.setattr(os, "environ", machine.env)
        patch.setattr(run_key, "ensure_server", lambda without: None)
        config.cache_clear()
        try:
            run_key.file().write_bytes(run_key.definition())
            run_key.start()
            assert run_key.is_enabled()
        finally:
            config.cache_clear()
    winreg.CreateKey.assert_called_with("HKCU", r"Software\Microsoft\Windows\CurrentVersion\Run")

    subprocess.run(shlex.split(values["Meat Proxy"]), env={}, check=True, timeout=PATIENCE)
    assert machine.is_up()
    run_key.stop()
    assert values == {}


def test_with_no_service_manager_install_starts_the_server_and_restarts_it_when_it_must(machine):
    machine.home.mkdir()
    (machine.home / "config.toml").write_text("# Mine\nMax-Turns = 5\n")
    assert "no service manager" in machine.run("install", env={"MEATPROXY_MAX_TURNS": "6"})
    assert (machine.home / "config.toml").read_text() == f"# Mine\nMax-Turns = 6\nport = {machine.port}\n"
    machine.agent("claude").send("Kept")

    machine.port = free_port()
    machine.url = f"http://127.0.0.1:{machine.port}"
    assert "stuck or on another port" in machine.failures()["Server: server"]
    assert f"restarted at {machine.url}" in machine.run("install")
    assert len(machine.servers()) == 1

    (machine.home / "token").unlink()
    assert "restarted" in machine.run("install")
    helper = read(machine.claude_state)["mcpServers"]["meat-proxy"]["headersHelper"]
    assert machine.key() in headers_from(helper)["Authorization"]
    assert "Kept" in machine.agent("codex").call("history")

    psutil.Process(machine.pid()).send_signal(signal.SIGTERM)
    wait_until(lambda: not machine.servers(), "the server to stop")
    assert "not running" in machine.failures()["Server: server"]


def test_a_busy_port_is_refused_before_any_client_is_pointed_at_it(machine):
    with socket.create_server(("127.0.0.1", machine.port)):
        done = machine.cli("install")
    assert done.returncode == 1
    assert f"port {machine.port} is busy" in done.stderr
    assert machine.files() == {}


@pytest.mark.parametrize("manager", [None, "systemctl"])
def test_a_server_that_cannot_start_says_why(machine, manager):
    if manager:
        give_manager(machine, manager)
    machine.home.mkdir()
    (machine.home / "meat-proxy.db").write_text("not a database, " * 100)
    done = machine.cli("install")
    assert done.returncode == 1
    assert "the server did not start: cannot open the database" in done.stderr


def test_ten_callers_at_once_start_one_server_that_is_no_part_of_their_chat(machine):
    in_a_chat = machine.env | {"CLAUDE_CODE_SESSION_ID": "abc", "CODEX_THREAD_ID": "def"}
    callers = [subprocess.Popen(ENSURE_SERVER, env=in_a_chat, stdout=subprocess.PIPE, text=True) for _ in range(10)]
    assert sorted(caller.communicate(timeout=2 * PATIENCE)[0] for caller in callers) == ["False\n"] * 9 + ["True\n"]

    [server] = machine.servers()
    assert os.getsid(server.pid) == server.pid
    assert not {"CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID"} & server.environ().keys()
    assert not any("link" in log.read_text() for log in machine.home.glob("*.log"))


@pytest.mark.parametrize("body", [b'{"ok": true}', b"[]", b"<h1>Caf\xe9</h1>"])
def test_a_server_url_at_which_another_program_answers_is_refused(machine, body):
    class Other(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + body)

    with HTTPServer(("127.0.0.1", 0), Other) as other:
        threading.Thread(target=other.handle_request, daemon=True).start()
        done = machine.cli("install", "--server", f"http://127.0.0.1:{other.server_port}", input="abc123")
    assert (done.returncode, "is not Meat Proxy" in done.stderr) == (1, True), done.stderr
    assert machine.files() == {}


@pytest.mark.parametrize("manager", SERVICE_FILES)
def test_a_worker_outlives_a_restart_by_the_service_manager(machine, manager, stand_ins, ember):  # noqa: F811
    give_manager(machine, manager)
    (machine.programs / "claude").symlink_to(stand_ins / "claude")
    (machine.programs / "git").symlink_to(need("git"))
    # A service has no TMUX_TMPDIR, and its socket would be outside the test's folders.
    own_tmux = f'#!/bin/sh\nTMUX_TMPDIR={os.environ["TMUX_TMPDIR"]} exec {need("tmux")} "$@"\n'
    (machine.programs / "tmux").write_text(own_tmux)
    (machine.programs / "tmux").chmod(0o755)
    machine.run("install")
    crew, first_server = Crew(machine, ember, machine.programs), machine.pid()
    worker = crew.launch("ada")

    machine.run("install", env={"MEATPROXY_MAX_TURNS": "7"})

    assert machine.pid() != first_server
    assert worker.is_running()
    assert "Removed" in crew.close("ada")
