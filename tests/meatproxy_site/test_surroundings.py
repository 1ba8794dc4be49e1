"""What Wine showed of the commands, where Linux can show it too."""

import os
import subprocess
import sys

import pytest

from secrets_gate import windows
from tests.support.isolation import free_port

FIRST_X_PORT = 6000


def test_a_command_prints_utf8_whatever_the_code_page(home):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "MEATPROXY_HOME": str(home / "Zoë 世界")}
    command = [sys.executable, "-m", "meatproxy_site", "install", "--dry-run", "--no-service", "--client", "claude"]
    done = subprocess.run(command, env=environment | {"MEATPROXY_PORT": str(free_port())}, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert "Zoë 世界" in done.stdout.decode()


def test_tk_is_said_to_open_only_if_it_starts():
    pytest.importorskip("tkinter", reason="python3-tk is not installed")
    nobody = {"DISPLAY": f"127.0.0.1:{free_port() - FIRST_X_PORT}"}
    assert windows.availability(os.environ | nobody)["tk"].startswith("Tk cannot start (couldn't connect to display")
