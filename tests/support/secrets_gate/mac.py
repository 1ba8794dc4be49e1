"""The person at a Mac's screen. `osascript.cjs` stands in for the program that draws it."""

import json
import os
import select
from pathlib import Path

from tests.support.isolation import need_tool
from tests.support.secrets_gate.calls import has_ended
from tests.support.waiting import PATIENCE, wait_until


class MacScreen:
    def __init__(self, folder):
        node = need_tool("node")
        self.folder = Path(folder, "mac")
        self.folder.mkdir()
        program = self.folder / "osascript"
        program.write_text(f"#!{node}\n{Path(__file__).with_name('osascript.cjs').read_text()}")
        program.chmod(0o755)
        self.env = {"PATH": f"{self.folder}{os.pathsep}{os.environ['PATH']}"}
        self._windows, self._answers = self._pipe("windows"), self._pipe("answers")

    def _pipe(self, name):
        os.mkfifo(self.folder / name)
        return (self.folder / name).open("r+b", buffering=0)

    def window(self):
        assert select.select([self._windows], [], [], PATIENCE)[0], "no window opened"
        self.shown = json.loads(self._windows.readline())
        return self.shown

    def press(self, button, text=""):
        self._answers.write(json.dumps({"button": button, "text": text}).encode())

    def fail(self, number, text):
        self._answers.write(json.dumps({"error": number, "text": text}).encode())

    def unlock(self):
        """Returns the window that follows the notice."""
        self.window()
        self.press("Open")
        return self.window()

    def wait_until_closed(self):
        wait_until(lambda: has_ended(self.shown["pid"]), "the window to close")

    def close(self):
        self._windows.close()
        self._answers.close()
