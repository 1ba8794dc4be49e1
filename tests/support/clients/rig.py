"""A home folder with the real clients in it. It exists only inside `sandbox`.

A client's model request stays open until the test answers it, so a test reads top to bottom:

    def test_claude_runs_a_command(rig):
        rig.claude.headless("say hello")
        assert "say hello" in rig.claude.shown().text
        rig.claude.shell("echo hi")
        assert "hi" in rig.claude.shown().text
        rig.claude.say("Hello.")
"""

import os
import subprocess
import tempfile
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

from tests.support.waiting import PATIENCE

# Not under /tmp, where Codex's own sandbox lets every command write.
SANDBOX_HOME = "/home/dev"
TAIL_CHARACTERS = 3000


class Rig(ExitStack):
    """A new home with a git project and the settings of Claude Code and Codex. It stops what it started."""

    def __init__(self):
        if not os.environ.get("CLIENT_SANDBOX"):
            raise RuntimeError("real clients run only inside tests/support/clients/sandbox")
        super().__init__()
        self.home = Path(tempfile.mkdtemp(dir=SANDBOX_HOME))
        self.project = self.home / "project"
        self.logs = self.home / "logs"
        self.project.mkdir()
        self.logs.mkdir()
        self.terminals = []
        self.env = {**os.environ, "HOME": str(self.home), "MEATPROXY_HOME": str(self.home / ".meat-proxy")}
        self.run("git", "init", "-q")
        self.clients = {}
        self.claude, self.codex = self.client("claude"), self.client("codex")

    def client(self, name):
        """Any client, past its first run. Ask for it before `product.start`, since this writes its settings."""
        if name not in self.clients:
            self.clients[name] = driver_of(name)(self)
        return self.clients[name]

    def run(self, *argv):
        """Run a command in the project, to its end, and return what it printed."""
        done = subprocess.run(
            argv, env=self.env, cwd=self.project, input="", capture_output=True, text=True, timeout=PATIENCE
        )
        if done.returncode:
            raise RuntimeError(f"{argv} exited {done.returncode}: {done.stdout}{done.stderr}")
        return done.stdout

    def spawn(self, log, *argv):
        """Start a command in the project. Its output goes to the named file in `logs`."""
        with (self.logs / log).open("ab") as out:
            process = subprocess.Popen(
                argv, env=self.env, cwd=self.project, stdin=subprocess.DEVNULL, stdout=out, stderr=out
            )
        self.callback(_stop, process)
        return process

    def evidence(self):
        """Titled tails of every log and screen, and of what each model was last shown."""
        for log in sorted([*self.logs.iterdir(), *self.home.glob(".meat-proxy/*.log")]):
            yield f"log {log.name}", log.read_text(errors="replace")[-TAIL_CHARACTERS:]
        for terminal in self.terminals:
            yield f"screen of {terminal.name}", terminal.screen()
        for client in self.clients.values():
            if client.history:
                yield f"last shown to {client.name}", client.history[-1].text[-TAIL_CHARACTERS:]


def driver_of(name):
    """The `ScriptedClient` in the module of that name."""
    return import_module(f"tests.support.clients.{name}").DRIVER


def _stop(process):
    process.terminate()
    try:
        process.wait(1)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
