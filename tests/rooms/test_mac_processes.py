"""Process lookups and disk writes, with psutil and the system made to answer as they do on macOS."""

import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from bridge.clients.codex import processes as codex_processes
from bridge.clients.shared import processes as client_processes
from bridge.installing.server import running
from rooms.home import processes
from rooms.storage import disk
from secrets_gate.programs import askpass
from tests.support.isolation import need

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it imitates macOS with Linux's psutil")


@pytest.fixture
def clock(monkeypatch):
    """macOS records a start as a date. Correcting its clock moves the boot time, and psutil then shifts that date."""
    clock = SimpleNamespace(boot=1_800_000_000.0, start=1_800_000_500.0, correction=0)

    def create_time(self, monotonic=False):
        return clock.start + (0 if monotonic else abs(clock.correction))

    monkeypatch.setattr(psutil._psplatform.Process, "create_time", create_time)
    monkeypatch.setattr(psutil, "boot_time", lambda: clock.boot + clock.correction)
    monkeypatch.setattr(processes, "sys", SimpleNamespace(platform="darwin"))
    return clock


def raising(error):
    def method(self):
        raise error

    return method


@pytest.mark.parametrize("correction", [-30, 30])
def test_a_process_is_the_same_after_the_clock_is_corrected(clock, correction):
    started = processes.started_at(os.getpid())
    clock.correction = correction
    assert processes.is_running(os.getpid(), started)
    assert processes.created_at(psutil.Process()) == clock.start
    clock.start += 60
    assert not processes.is_running(os.getpid(), started)


def test_a_start_that_the_release_stored_still_names_its_process(clock):
    assert processes.is_running(os.getpid(), clock.start - clock.boot)
    assert not processes.is_running(os.getpid(), clock.start - clock.boot - 60)


@pytest.mark.parametrize("error", [SystemError(), OSError(0, "Undefined error"), RuntimeError(), psutil.AccessDenied()])
def test_a_process_that_cannot_be_read_is_passed_over(home, monkeypatch, error):
    for method in ("cmdline", "name"):
        monkeypatch.setattr(psutil.Process, method, raising(error))
    monkeypatch.setattr(running, "fault", dict)
    assert running.processes() == []
    assert codex_processes.running() == []
    assert not client_processes.runs(os.getpid(), ("python",))
    assert not client_processes.is_interactive(os.getpid(), ())


@pytest.mark.parametrize("in_a_terminal", [True, False])
def test_without_proc_a_terminal_newer_than_the_server_is_found(monkeypatch, in_a_terminal):
    need("/bin/ps")
    monkeypatch.setattr(client_processes, "Path", lambda path: Path("/nowhere"))
    psutil.Process().terminal()
    ours, theirs = os.openpty()
    attach = (lambda: os.login_tty(theirs)) if in_a_terminal else os.setsid
    with subprocess.Popen(["sleep", "60"], preexec_fn=attach) as client:
        is_interactive = client_processes.is_interactive(client.pid, ())
        client.kill()
    os.close(ours)
    os.close(theirs)
    assert is_interactive == in_a_terminal


def test_askpass_shows_a_command_that_only_ps_can_read(monkeypatch):
    need("/bin/ps")
    monkeypatch.setattr(psutil.Process, "cmdline", raising(psutil.AccessDenied()))
    monkeypatch.setattr(psutil.Process, "name", lambda self: "sudo")
    monkeypatch.setattr(psutil.Process, "uids", lambda self: SimpleNamespace(effective=0))
    with subprocess.Popen(["sh", "-c", "echo;read x", "-u bob"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as sudo:
        sudo.stdout.readline()  # Until it runs, it may have no command line.
        question = askpass._question(sudo.pid, "Password:")
    assert question.argv == ["sh", "-c", "echo;read", "x", "-u", "bob"]
    assert askpass.SPLIT_AT_SPACES in question.warnings
    assert "Runs as" not in question.facts


@pytest.mark.parametrize(("offered", "expected"), [(True, ["full"]), (False, ["plain"])])
def test_a_file_is_flushed_from_the_drives_cache_where_the_volume_can(tmp_path, monkeypatch, offered, expected):
    flushes = []

    def fcntl(descriptor, command):
        if not offered:
            raise OSError("not supported")
        flushes.append(command)

    monkeypatch.setattr(disk, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setitem(sys.modules, "fcntl", SimpleNamespace(fcntl=fcntl, F_FULLFSYNC="full"))
    monkeypatch.setattr(os, "fsync", lambda descriptor: flushes.append("plain"))
    with disk.replacing(tmp_path / "file") as stream:
        stream.write(b"whole")
    assert (flushes, (tmp_path / "file").read_bytes()) == (expected, b"whole")
