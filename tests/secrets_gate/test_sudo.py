"""run_with_sudo and meatproxy-askpass, with real sudo, here and over a real sshd on loopback."""

import json
import os
import shutil
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.isolation import free_port
from tests.support.secrets_gate.accounts import Accounts
from tests.support.secrets_gate.calls import Call
from tests.support.secrets_gate.screens import Desk
from tests.support.servers import Unprepared

ASKPASS = str(Path(sys.executable).with_name("meatproxy-askpass"))
HOSTS = pytest.mark.parametrize(("host", "login"), [("", "mp-ann"), ("db", "mp-bob")])
FOR_LOGGING_IN = {
    "by-hand-tmux": "RemoteCommand tmux new -A -s %r\n  RequestTTY yes",
    "by-hand-tunnel": "SessionType none\n  StdinNull yes\n  ForkAfterAuthentication yes",
    "by-hand-forward": "LocalForward 127.0.0.1:{port} 127.0.0.1:{port}\n  ExitOnForwardFailure yes",
    "by-hand-greeting": "PermitLocalCommand yes\n  LocalCommand echo hello",
    "by-hand-shared": "ControlMaster auto\n  ControlPath ~/shared\n  ControlPersist 5",
    "by-hand-jump": "ProxyJump by-hand-tmux\n  RemoteCommand bash -l",
}


@pytest.fixture(scope="module")
def accounts():
    with closing(Accounts()) as accounts:
        yield accounts


@pytest.fixture(scope="module")
def desk(accounts):
    with closing(Desk(accounts.root)) as desk:
        yield desk


@pytest.fixture(scope="module")
def server(accounts, desk):
    home = accounts.root / "mp-ann"
    (home / ".ssh/config").write_text("Include hosts.d/*\nHost *\n  IdentityFile ~/.ssh/key\n")
    (home / ".ssh/hosts.d").mkdir()
    (home / ".ssh/hosts.d/work").write_text(
        f"Host db\n  HostName 127.0.0.1\n  Port {accounts.port}\n  User mp-bob\n  RequestTTY force\n"
        + "".join(f"Host {name}\n  {lines}\n" for name, lines in FOR_LOGGING_IN.items()).format(port=accounts.port)
        + f"Host by-hand-*\n  HostName 127.0.0.1\n  Port {accounts.port}\n  User mp-bob\n"
        f"Host down\n  HostName 127.0.0.1\n  Port {free_port()}\n"
    )
    server = Unprepared(home / ".meat-proxy")
    server.settings = accounts.env("mp-ann") | desk.env
    server.start(preexec_fn=accounts.become("mp-ann"))
    yield server
    server.stop()


@pytest.fixture
def sudo(accounts, desk, server):
    """Calls the tool and types into its window. Afterwards, no password may be found anywhere."""
    results = []

    def sudo(argv, typed, host=""):
        call = Call(server.agent("plain"), "run_with_sudo", argv=argv, server=host, cwd=str(accounts.root))
        window = desk.window()
        window.answer(typed)
        results.append(call.result())
        return window, results[-1]

    yield sudo
    for password in accounts.passwords.values():
        password.assert_nowhere(results, folders=[accounts.root])
    accounts.passwords["mp-ann"].assert_not_kept_by(server)


@HOSTS
def test_the_password_goes_to_sudo_and_never_to_the_command(accounts, sudo, host, login):
    script = 'id -un; pwd; echo "$SUDO_USER"; cat; printf "[%s]" "$@"'
    arguments = ["$(echo X)", "", "a b", "*", "it's", "two\nlines"]
    window, result = sudo(["sh", "-c", script, "sh", *arguments], accounts.passwords[login], host)
    assert result == {
        "status": "ran",
        "exit_code": 0,
        "timed_out": False,
        "stdout": f"root\n{accounts.root}\n{login}\n" + "".join(f"[{argument}]" for argument in arguments),
        "stderr": "",
    }
    assert f"Host:     {'db (127.0.0.1' if host else 'this machine'}" in window.text
    assert f"Login:    {login}\nRuns as:  root" in window.text
    assert accounts.start("mp-ann", "sudo", "-n", "true").wait() == 1, "a ticket was left for the agent"


@HOSTS
def test_with_nopasswd_the_window_still_opens_and_the_command_gets_nothing(accounts, sudo, host, login):
    lists_processes_and_reads = "cat /proc/[0-9]*/cmdline 2>&- | grep -az 'sudo %' >&2; echo started; tee received"
    _, result = sudo(["timeout", "1", "sh", "-c", lists_processes_and_reads], accounts.passwords[login], host)
    assert (result["status"], result["stdout"]) == ("ran", "started\n")
    assert "sudo %%" in result["stderr"]
    assert (accounts.root / "received").read_text() == ""


def test_a_short_approval_for_nopasswd_is_not_masked_and_an_empty_one_refuses(sudo):
    assert sudo(["timeout", "9", "echo", "yes you may"], "y")[1]["stdout"] == "yes you may\n"
    assert sudo(["timeout", "9", "echo", "yes you may"], "")[1]["status"] == "cancelled"


@HOSTS
def test_a_wrong_password_is_tried_once_and_nothing_runs(accounts, sudo, host, login):
    _, result = sudo(["touch", "ran"], accounts.passwords["mp-eve"], host)
    assert result["status"] == "wrong_password"
    assert "1 incorrect password attempt" in result["stderr"]
    assert not (accounts.root / "ran").exists()


def test_a_nopasswd_command_gets_the_end_of_its_input_and_a_hung_one_is_ended(accounts):
    script = """
import json, os
from secrets_gate import commands
from secrets_gate.runwindows import command
command.PROMPT_WAIT_S = 0.2
for argv, seconds in ((["timeout", "60", "cat"], 60), (["timeout", "60", "sleep", "60"], 1)):
    question = commands.with_sudo(commands.Asker("claude", os.getcwd()), argv, None, None)
    print(json.dumps(command.run(question, "y", os.environ, seconds, lambda: False)))
"""
    reads, hangs = map(
        json.loads, accounts.start("mp-ann", sys.executable, "-Ic", script).communicate()[0].splitlines()
    )
    assert (reads["exit_code"], reads["stdout"], hangs["timed_out"]) == (0, "", True)
    assert "may still be running as root" in hangs["detail"]


@pytest.mark.parametrize("host", FOR_LOGGING_IN)
def test_a_hosts_settings_for_logging_in_by_hand_do_not_get_in_the_way(accounts, sudo, host):
    _, result = sudo(["id", "-un"], accounts.passwords["mp-bob"], host)
    assert result == {"status": "ran", "exit_code": 0, "timed_out": False, "stdout": "root\n", "stderr": ""}
    assert not (accounts.root / "mp-ann/shared").exists()


def test_a_host_that_is_down_has_a_status_of_its_own(accounts, sudo):
    _, result = sudo(["id"], accounts.passwords["mp-bob"], "down")
    assert result["status"] == "ssh_failed"
    assert "Connection refused" in result["stderr"]


def test_a_host_from_the_ssh_manager_list_is_reached(accounts, sudo):
    folder = accounts.root / "mp-ann/.ssh-manager"
    folder.mkdir()
    lines = ["HOST=127.0.0.1", f"PORT={accounts.port}", 'USER="mp-bob"', "KEYPATH=~/.ssh/key", "PASSWORD=stored"]
    (folder / ".env").write_text("\ufeff" + "".join(f"SSH_SERVER_PROD_EU_{line}\r\n" for line in lines))
    window, result = sudo(["id", "-un"], accounts.passwords["mp-bob"], "Prod_EU")
    assert result["stdout"] == "root\n"
    assert "stored" not in json.dumps(window.request)


def test_askpass_shows_the_calling_sudo_and_asks_afresh_after_a_wrong_password(accounts, desk):
    password = accounts.passwords["mp-ann"]
    argv = ["sudo", "-Ak", "-u", "mp-bob", "sh", "-c", "id -un; rm -f nothing"]
    process = accounts.start("mp-ann", *argv, SUDO_ASKPASS=ASKPASS, **desk.env)
    window = desk.window()
    assert window.request["argv"] == argv
    for expected in ("Runs as:  mp-bob", "password for mp-ann", "hard to undo", str(accounts.root / "mp-ann")):
        assert expected in window.text
    window.answer("wrong")
    desk.window().answer(password)
    printed = process.communicate()
    assert (process.returncode, printed[0]) == (0, "mp-bob\n")
    password.assert_nowhere(printed, folders=[accounts.root])


def test_askpass_shows_each_step_of_an_expired_password_and_a_cancel_ends_the_command(accounts, desk):
    process = accounts.start("mp-eve", "sudo", "-Ak", "echo", "ran", SUDO_ASKPASS=ASKPASS, **desk.env)
    desk.window().answer(accounts.passwords["mp-eve"])
    second = desk.window()
    assert "Current password" in second.text
    second.cancel()
    printed = process.communicate(timeout=60)
    assert process.returncode == 1
    assert "ran" not in printed[0]
    accounts.passwords["mp-eve"].assert_nowhere(printed, folders=[accounts.root])


def test_askpass_refuses_a_parent_that_is_not_the_real_sudo(accounts, desk):
    impostor = shutil.copy(os.path.realpath("/bin/sh"), accounts.root / "sudo")
    for shell in ("sh", impostor):
        process = accounts.start("mp-ann", shell, "-c", f"{ASKPASS}; exit $?", **desk.env)
        printed, complaint = process.communicate()
        assert (process.returncode, printed) == (1, "")
        assert "only sudo may start this program" in complaint
