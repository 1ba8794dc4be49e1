"""Keeps the suite away from the real home, environment, chats and sockets of whoever runs it.

pytest loads this plugin before Django's settings, so nothing of the product sees the real environment.
"""

import atexit
import os
import secrets
import shutil
import signal
import socket
import sys
import tempfile
from pathlib import Path

import pytest

from tests.support.browsers import find_chromium

ON_WINDOWS = sys.platform == "win32"
# What a test needs to reach a package index, and what pytest tells itself.
KEPT = ("CI", "CLIENT_SANDBOX", "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE")
# Windows cannot open a socket or start a program without these.
KEPT += ("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "USERNAME", "PROCESSOR_ARCHITECTURE")
KEPT_PREFIXES = ("PYTEST_", "PIP_", "UV_")
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin:/opt/homebrew/bin"
# Where make puts what must not be on every test's PATH.
TOOLS = (Path(sys.prefix, "tools/bin"), Path(__file__).with_name("clients") / "node_modules/.bin")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def new_folder(parent, prefix=""):
    """As `mkdtemp`, whose names can by chance hold a word, a number or a `2s` that a test looks for in some output."""
    folder = Path(parent, prefix + "".join(secrets.choice("bjkqvwxz") for _ in range(8)))
    folder.mkdir(mode=0o700)
    return folder


def private_folders(root):
    folders = {"HOME": root / "home", "TMPDIR": root / "tmp", "XDG_RUNTIME_DIR": root / "run"}
    if ON_WINDOWS:
        folders |= {"USERPROFILE": root / "home", "TEMP": root / "tmp", "TMP": root / "tmp"}
        folders |= {"APPDATA": root / "roaming", "LOCALAPPDATA": root / "local"}
    for folder in set(folders.values()):
        folder.mkdir(mode=0o700)
    return {name: str(folder) for name, folder in folders.items()} | {"TMUX_TMPDIR": str(folders["TMPDIR"])}


def search_path():
    if not ON_WINDOWS:
        return f"{Path(sys.executable).parent}:{SYSTEM_PATH}"
    programs = [sys.executable, *filter(None, map(shutil.which, ("cmd", "git", "powershell", "pwsh")))]
    return os.pathsep.join(str(Path(program).parent) for program in programs)


def scrub_environment():
    os.environ.setdefault("PYTEST_CHROMIUM", find_chromium())
    kept = {name: value for name, value in os.environ.items() if name in KEPT or name.startswith(KEPT_PREFIXES)}
    # The sandbox builds its own PATH, which holds the real clients.
    path = os.environ["PATH"] if "CLIENT_SANDBOX" in kept else search_path()
    os.environ.clear()
    os.environ.update(kept, PATH=path, LANG="C.UTF-8", TERM="xterm-256color", SHELL="/bin/bash")
    os.environ.update(private_folders(ROOT), MEATPROXY_HOME=str(ROOT / "site"), MEATPROXY_PORT=str(free_port()))
    os.environ["NODE_COMPILE_CACHE"] = str(ROOT / "node")
    if kept.get("PYTEST_DATABASE") == "postgresql":  # conftest.py starts it.
        os.environ["MEATPROXY_DATABASE_URL"] = f"postgresql://meat@127.0.0.1:{free_port()}/site"
    tempfile.tempdir = None


# Directly under /tmp, because the path of a Unix socket is limited to about 100 bytes.
ROOT = new_folder(Path(tempfile.gettempdir() if ON_WINDOWS else "/tmp").resolve(), "mp-")
atexit.register(shutil.rmtree, ROOT, ignore_errors=True)
scrub_environment()
# A script's background job ignores Ctrl+C, and every program that a test starts would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def home(monkeypatch):
    """Every test's own HOME, with a TMPDIR and an XDG_RUNTIME_DIR beside it."""
    root = new_folder(ROOT, "t")
    for name, folder in private_folders(root).items():
        monkeypatch.setenv(name, folder)
    yield root / "home"
    shutil.rmtree(root, ignore_errors=True)


def need(*programs):
    """Skip the test unless these programs are installed. Returns the path of the first."""
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    return shutil.which(programs[0])


def need_tool(program):
    """As `need`, for a program that make keeps off the PATH."""
    return shutil.which(program, path=os.pathsep.join(map(str, TOOLS))) or need(program)


def pytest_unconfigure(config):
    """The very last line of a run that lacked a program. Every such skip says "not installed"."""
    if terminal := config.pluginmanager.get_plugin("terminalreporter"):
        lacking = sum("not installed" in str(report.longrepr) for report in terminal.stats.get("skipped", ()))
        if lacking:
            terminal.write_line(f"{lacking} skipped for want of a program. To install the rest, run: make test-tools")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return fail_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return fail_if_skipped_in_ci((yield))


def fail_if_skipped_in_ci(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"CI must run every test, but this one was skipped: {report.longrepr}"
    return report
