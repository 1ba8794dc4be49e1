import tempfile
import time
from pathlib import Path

from tests.support.waiting import PATIENCE, wait_until

# The clients take an Enter that follows text sooner than this for part of a paste.
PASTE_WINDOW_S = 0.4


class Terminal:
    """A program in a tmux window of its own."""

    def __init__(self, rig, *argv):
        self.name = argv[0]
        self._rig = rig
        self.socket = str(Path(tempfile.mkdtemp()) / "tmux")
        self._tmux("start-server", ";", "set", "-g", "remain-on-exit", "on", ";",
                   "new-session", "-d", "-x", "120", "-y", "50", "env", *argv)  # fmt: skip
        rig.callback(self._tmux, "kill-server")
        rig.terminals.append(self)

    def _tmux(self, *argv):
        return self._rig.run("tmux", "-S", self.socket, *argv)

    def screen(self):
        return self._tmux("capture-pane", "-p").rstrip()

    def wait_for(self, text, timeout=PATIENCE):
        wait_until(lambda: text in self.screen(), f"{text!r} on {self.name}'s screen", timeout)

    def press(self, key):
        """Press one key, by its tmux name: Enter, Escape, C-c."""
        self._tmux("send-keys", key)

    def type(self, text, enter=True):
        """Type one short line."""
        self._tmux("send-keys", "-l", text)
        self.wait_for(text)
        if enter:
            time.sleep(PASTE_WINDOW_S)
            self.press("Enter")
