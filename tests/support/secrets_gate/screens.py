"""The places where a window appears, with a scripted person in front of each."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pexpect
import psutil
import pyte

from secrets_gate.windows.contract import CHORD
from tests.support.isolation import need
from tests.support.waiting import wait_until


class Tmux:
    """A tmux server with one attached client. Its pane, where an agent would be, records every key that reaches it."""

    def __init__(self, folder, rows=45, columns=130, name="tmux", running=None):
        need("tmux")
        self.socket = running or str(folder / name)
        self.fell_through = folder / "fell-through"
        if not running:
            self.run("-f", "/dev/null", "new-session", "-d", f"stty raw; cat > {self.fell_through}")
        self.env = {"TMUX": f"{self.socket},0,0"}
        self.screen = pyte.Screen(columns, rows)
        self.screen.report_device_status = lambda *modes, **private: None
        self._stream = pyte.ByteStream(self.screen)
        self.client = pexpect.spawn("tmux", ["-S", self.socket, "attach"], dimensions=(rows, columns))
        self.wait_for("[0]")

    def run(self, *arguments):
        return subprocess.run(["tmux", "-S", self.socket, *arguments], capture_output=True, text=True).stdout

    def text(self):
        try:
            while True:
                self._stream.feed(self.client.read_nonblocking(65536, timeout=0))
        except pexpect.TIMEOUT:
            return "\n".join(self.screen.display)

    def wait_for(self, text):
        try:
            return wait_until(lambda: text in (shown := self.text()) and shown, repr(text))
        except TimeoutError as error:
            raise AssertionError(self.text()) from error

    def unlock(self, then):
        """Presses the chord, and waits for this text."""
        self.wait_for(f"Press {CHORD}")
        self.type("\x19")
        return self.wait_for(then)

    def wait_until_closed(self):
        wait_until(lambda: "Meat Proxy" not in self.text(), "the popup to close")

    def type(self, keys):
        self.client.send(keys)

    def paste(self, text):
        self.type(f"\x1b[200~{text}\x1b[201~")

    def close(self):
        self.run("kill-server")
        self.client.close(force=True)


class Display:
    """An X server with no window manager."""

    def __init__(self):
        need("Xvfb", "xdotool")
        argv = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp", "-noreset"]
        self.server = subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self.env = {"DISPLAY": f":{self.server.stdout.readline().strip()}", "NO_AT_BRIDGE": "1"}

    def xdotool(self, *arguments, text=None):
        return subprocess.run(
            ["xdotool", *arguments], env=os.environ | self.env, input=text, capture_output=True, text=True, timeout=60
        ).stdout

    def windows(self):
        return self.xdotool("search", "--onlyvisible", "--name", "Meat Proxy").split()

    def focus(self):
        window = wait_until(self.windows, "a window")[0]
        self.xdotool("windowfocus", "--sync", window, "mousemove", "--window", window, "40", "40")
        time.sleep(1.2)  # A window drops the keys of its first half second, and X cannot tell us when that is over.
        return window

    def unlock(self, backend):
        """Presses the chord in the window that opens. Returns the window that then takes the answer."""
        window = self.focus()
        if backend != "zenity":
            self.press("ctrl+y")
            return window
        process = self.xdotool("getwindowpid", window)
        self.press("ctrl+shift+Tab", "Return")
        wait_until(lambda: not psutil.pid_exists(int(process)), "the first dialog to close")
        return self.focus()

    def type(self, text):
        self.xdotool("type", "--file", "-", text=text)

    def press(self, *keys):
        self.xdotool("key", *keys)

    def click_last_button(self, window):
        self.click(window, left_by=50, up_by=25)

    def click(self, window, left_by, up_by):
        """Measured from the lower right corner."""
        size = dict(line.split("=") for line in self.xdotool("getwindowgeometry", "--shell", window).split())
        place = str(int(size["WIDTH"]) - left_by), str(int(size["HEIGHT"]) - up_by)
        self.xdotool("mousemove", "--window", window, *place, "click", "1")

    def wait_until_closed(self):
        wait_until(lambda: not self.windows(), "the window to close")

    def close(self):
        self.server.terminate()
        self.server.communicate()


class Desk:
    """An `exec` window program. Each window is a connection to this socket, which the test answers."""

    PROGRAM = """
import socket, sys
desk = socket.socket(socket.AF_UNIX)
desk.connect(sys.argv[1])
desk.sendall(sys.stdin.buffer.readline())
sys.stdout.buffer.write(desk.makefile("rb").read())
"""

    def __init__(self, folder, python=sys.executable):
        path = Path(folder, "desk")
        self.listener = socket.create_server(str(path), family=socket.AF_UNIX)
        path.chmod(0o777)
        self.env = {
            "MEATPROXY_BACKENDS": "exec",
            "MEATPROXY_EXEC": json.dumps([python, "-IS", "-c", self.PROGRAM, str(path)]),
        }

    def window(self, timeout=60):
        self.listener.settimeout(timeout)
        return DeskWindow(self.listener.accept()[0])

    def stays_empty(self, seconds=1):
        try:
            self.window(seconds)
        except TimeoutError:
            return True
        return False

    def close(self):
        self.listener.close()


class DeskWindow:
    def __init__(self, connection):
        self.connection = connection
        connection.settimeout(60)
        with connection.makefile("rb") as lines:
            self.request = json.loads(lines.readline())
        self.text = self.request["text"]

    def prints(self, text):
        with self.connection:
            self.connection.sendall(text.encode())

    def answer(self, value):
        self.prints(json.dumps({"value": value}))

    def cancel(self):
        self.prints('{"cancelled": true}')

    def wait_until_closed(self):
        with self.connection:
            assert self.connection.recv(1) == b""
