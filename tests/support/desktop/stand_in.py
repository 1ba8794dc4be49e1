"""A stand-in for the desktop apps: a chat page in a real Chromium window, on a private X display and D-Bus session."""

import itertools
import json
import os
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from tests.support.isolation import ROOT, need, private_folders

PAGE = Path(__file__).with_name("stand_in.html")
CALLER = Path(__file__).with_name("caller.py")
PATIENCE_S = 90
# Each program that has a window, and its name on the accessibility bus. The first is the engine without the browser,
# like an Electron app. A browser is opened as an app, since its own controls would be most of the tree.
WINDOWED = {"chromium-shell": "chromium-shell", "chromium": "Chromium", "google-chrome": "Google Chrome"}
PROGRAM = next(filter(shutil.which, WINDOWED), "chromium-shell")
SHELL = WINDOWED[PROGRAM]
LABELS = {"codex": {"app": SHELL}, "claude_code": {"app": SHELL}}
CHROMIUM_FLAGS = (
    "--force-renderer-accessibility",
    "--no-sandbox",
    "--content-shell-hide-toolbar",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--password-store=basic",
    "--content-shell-host-window-size=1000x600",
)
# Chromium updates its accessibility tree some time after the page.
AWAIT_DRAWING = f"""
import sys, xa11y
xa11y.set_default_timeout({PATIENCE_S})
xa11y.App.by_name("{SHELL}").locator(f'static_text[name="{{sys.argv[1]}}"]').wait_attached()
print("drawn")
"""


def until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (found := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return found


class Screen:
    """An X display with a window manager and an accessibility bus. It ends every program that it started."""

    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack
        self.own_env = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", **private_folders(folder)}
        self.env = {}
        self.env["DISPLAY"] = ":" + self.first_line(
            "Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "1100x700x24"
        )
        self.env["DBUS_SESSION_BUS_ADDRESS"] = self.first_line(
            "dbus-daemon", "--session", "--print-address", f"--address=unix:path={folder}/bus"
        )
        self.start("openbox")
        until(lambda: "window id" in self.run("xprop", "-root", "_NET_SUPPORTING_WM_CHECK").decode())

    def start(self, *argv, env=None, stdout=subprocess.DEVNULL):
        process = subprocess.Popen(
            argv,
            env=self.own_env | self.env | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self.stack.callback(self.end, process)
        return process

    def end(self, process):
        if process.returncode is None:
            with process, suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)

    def first_line(self, *argv):
        return self.start(*argv, stdout=subprocess.PIPE).stdout.readline().decode().strip()

    def run(self, *argv):
        return subprocess.run(argv, env=self.own_env | self.env, capture_output=True, timeout=PATIENCE_S).stdout

    def copy(self, content, kind="UTF8_STRING"):
        (self.folder / "copied").write_bytes(content)
        self.start("xclip", "-quiet", "-selection", "clipboard", "-t", kind, self.folder / "copied")
        until(lambda: self.clipboard(kind) == content)

    def clipboard(self, kind="UTF8_STRING"):
        return self.run("xclip", "-o", "-selection", "clipboard", "-t", kind)


class Desktop:
    """The stand-in app. `env` lets a process drive it, and `messages` is its transcript."""

    def __init__(self, screen):
        self.screen = screen
        self.messages, self.on_message, self.drawings = [], None, itertools.count()
        self.results, self.page, self.turn = queue.Queue(), None, threading.Lock()
        server = screen.stack.enter_context(serve(self.listen, "127.0.0.1", 0, ping_interval=None))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        port = server.socket.getsockname()[1]
        self.env = screen.env | self.register_links(port)
        self.env |= {"MEATPROXY_DESKTOP": "1", "MEATPROXY_DESKTOP_LABELS": json.dumps(LABELS)}
        screen.start(
            PROGRAM,
            *CHROMIUM_FLAGS,
            f"--user-data-dir={screen.folder}/profile",
            f"{'' if PROGRAM == 'chromium-shell' else '--app='}{PAGE.as_uri()}#{port}",
            env={"ACCESSIBILITY_ENABLED": "1"},
        )
        until(lambda: self.page)
        self.window = until(lambda: screen.run("xdotool", "search", "--onlyvisible", "--name", "Stand-in chat").strip())

    def register_links(self, port):
        """Make the real xdg-open hand codex:// and claude:// links to the page."""
        applications = self.screen.folder / "share/applications"
        applications.mkdir(parents=True)
        handler = applications / "handler.py"
        handler.write_text(
            "import json, sys, websockets.sync.client as client\n"
            f"with client.connect('ws://127.0.0.1:{port}/link', proxy=None) as page:\n"
            "    page.send(json.dumps({'link': sys.argv[1]}))\n"
        )
        (applications / "stand-in.desktop").write_text(
            f"[Desktop Entry]\nType=Application\nName=Stand-in\nExec={sys.executable} -I {handler} %u\n"
        )
        schemes = "".join(f"x-scheme-handler/{scheme}=stand-in.desktop\n" for scheme in ("codex", "claude"))
        (applications / "mimeapps.list").write_text(f"[Default Applications]\n{schemes}")
        return {"XDG_DATA_HOME": str(applications.parent)}

    def listen(self, connection):
        if connection.request.path == "/":
            self.page = connection
        with suppress(ConnectionClosed):
            for event in map(json.loads, connection):
                if "link" in event:
                    self.call("followLink", event["link"])
                elif "message" in event:
                    self.messages.append(event["message"])
                    if self.on_message:
                        self.on_message(event["message"])
                else:
                    self.results.put(event["result"])

    def evaluate(self, script):
        with self.turn:
            self.page.send(script)
            return self.results.get(timeout=PATIENCE_S)

    def call(self, function, *arguments):
        return self.evaluate(f"{function}(...{json.dumps(arguments)})")

    def show(self, app, **state):
        """Draw the app afresh. `state` needs `chats` and `open`; stand_in.html reads the rest."""
        name = f"Drawing {next(self.drawings)}"
        self.screen.run("xdotool", "windowactivate", "--sync", self.window)
        self.call("show", app, state, name)
        assert self.screen.run(sys.executable, "-I", "-c", AWAIT_DRAWING, name) == b"drawn\n"

    @property
    def state(self):
        return self.evaluate("state")


@pytest.fixture(scope="session")
def screen():
    need(PROGRAM, "Xvfb", "dbus-daemon", "openbox", "xclip", "xdotool", "xprop", "xdg-open")
    pytest.importorskip("xa11y")
    with ExitStack() as stack:
        folder = Path(tempfile.mkdtemp(prefix="x", dir=ROOT))
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        screen = Screen(folder, stack)
        screen.desktop = Desktop(screen)
        yield screen


@pytest.fixture
def desktop(screen):
    screen.desktop.messages, screen.desktop.on_message = [], None
    return screen.desktop
