"""Windows's Run key. It holds one short command and no environment, so it runs a script in the home."""

import subprocess
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from bridge.clients.registry import chat_variables
from bridge.installing.services.contract import environment
from rooms.home import client
from rooms.home.config import config
from rooms.home.interpreter import PYTHON
from rooms.home.starting import ensure_server

TITLE = "Run key"
KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
VALUE = "Meat Proxy"
TEMPLATE = """\
# Written by `meat-proxy install`, and run at login.
import os

os.environ.update({environment!a})

from rooms.home.starting import ensure_server

ensure_server()
"""


def is_available() -> bool:
    return find_spec("winreg") is not None


def file() -> Path:
    return config().home / "start.pyw"


def definition() -> bytes:
    # A Windows login has the user's own PATH already.
    variables = {name: value for name, value in environment().items() if name != "PATH"}
    return TEMPLATE.format(environment=variables).encode()


def is_enabled() -> bool:
    winreg = import_module("winreg")
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, KEY) as key, suppress(FileNotFoundError):
        return bool(winreg.QueryValueEx(key, VALUE)[0] == _command())
    return False


def is_running() -> bool:
    """Nothing supervises it, so any server will do."""
    return client.health() is not None


def start() -> None:
    winreg = import_module("winreg")
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, KEY) as key:
        winreg.SetValueEx(key, VALUE, 0, winreg.REG_SZ, _command())
    ensure_server(chat_variables())


def stop() -> None:
    winreg = import_module("winreg")
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, KEY) as key, suppress(FileNotFoundError):
        winreg.DeleteValue(key, VALUE)


def _command() -> str:
    windowless = Path(PYTHON).with_name("pythonw.exe")
    return subprocess.list2cmdline([windowless if windowless.exists() else PYTHON, "-I", file()])
