import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.browsers import find_chromium
from tests.support.isolation import ON_WINDOWS, ROOT


def test_a_test_never_sees_the_real_home(home):
    assert Path.home() == home
    assert home.is_relative_to(ROOT)


def test_the_callers_chat_and_screen_are_scrubbed_away():
    inherited = {"CLAUDE_CODE_MESSAGING_SOCKET": "/live.sock", "CODEX_HOME": "/live", "TMUX": "/live", "DISPLAY": ":0"}
    probe = "import os, tests.support.isolation; print(*os.environ)"
    left = subprocess.check_output([sys.executable, "-c", probe], env=os.environ | inherited, text=True).split()
    assert "HOME" in left
    assert not set(left) & set(inherited)


@pytest.mark.parametrize(
    "place",
    [
        "bin/chromium",
        "bin/chromium-browser",
        "bin/google-chrome",
        "bin/microsoft-edge",
        ".cache/ms-playwright/chromium-1200/chrome-linux64/chrome",
        "Library/Caches/ms-playwright/chromium_headless_shell-1200/chrome-mac/headless_shell",
    ],
)
def test_any_chromium_is_found(home, monkeypatch, place):
    monkeypatch.setenv("PATH", str(home / "bin"))
    monkeypatch.setattr("tests.support.browsers.MAC_APPS", ())  # The real ones of whoever runs this.
    assert not find_chromium()
    program = home / (f"{place}.exe" if ON_WINDOWS else place)
    program.parent.mkdir(parents=True)
    program.touch(0o700)
    assert Path(find_chromium()) == program


def test_a_run_that_lacks_a_program_ends_by_naming_the_command_that_installs_it(home):
    (home / "test_it.py").write_text("from tests.support.isolation import need\ndef test_it(): need('no-such')")
    command = [sys.executable, "-m", "pytest", "-p", "tests.support.isolation", home]
    printed = subprocess.check_output(command, env=os.environ | {"CI": "", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"})
    assert printed.splitlines()[-1].endswith(b"run: make test-tools")
