"""Launching by the command line, with real git and tmux. The test fires the hooks that the client would."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from bridge.clients.shared import programs
from rooms.home import processes
from tests.support.cast import Chat, in_background
from tests.support.isolation import need
from tests.support.waiting import PATIENCE, wait_until


class Launched(Chat):
    def __init__(self, crew, client, name, started):
        super().__init__(crew.server, client, name, started["cwd"], started["cwd"])
        self.argv, self.env, self.pid = started["argv"], started["env"], started["pid"]
        self.folder, self.first_prompt = Path(started["cwd"]), self.argv[-1]
        for flag in ("--session-id", "--resume"):
            if flag in self.argv:
                self.session_id = self.value_of(flag)
        if self.argv[0] == "resume":
            self.session_id = self.argv[-2]
        if client == "claude":
            self.environment["CLAUDE_PID"] = str(self.pid)

    def value_of(self, flag):
        return self.argv[self.argv.index(flag) + 1]

    def begin(self):
        self.introduction = self.hook("SessionStart", source="startup") + self.prompt(self.first_prompt)
        return self

    def is_running(self):
        return processes.started_at(self.pid) is not None


class Crew:
    def __init__(self, server, repository, programs):
        self.server, self.repository, self.programs = server, repository, programs

    def cli(self, *arguments, cwd=None, **options):
        return self.server.cli(*arguments, cwd=cwd or self.repository, **options)

    def started(self, name, client="claude"):
        """The next client to start, before any of its hooks."""
        file = wait_until(lambda: min(self.programs.glob("*.started"), default=None), f"{name}'s client to start")
        started = json.loads(file.read_text())
        file.unlink()
        return Launched(self, client, name, started)

    def launch(self, name, *flags, client="claude", **options):
        verb = in_background(self.cli, "launch", name, "--client", client, *flags, **options)
        wait_until(lambda: verb.done() or any(self.programs.glob("*.started")), "the launch")
        assert not verb.done(), verb.result()
        worker = self.started(name, client).begin()
        done = verb.result(PATIENCE)
        assert done.returncode == 0, done.stderr
        worker.answer = done.stdout
        return worker

    def refused(self, name, *flags, client="claude", **options):
        done = self.cli("launch", name, "--client", client, *flags, **options)
        assert done.returncode == 1, done
        return done.stderr

    def close(self, name):
        done = self.cli("retire", name, "--close")
        assert done.returncode == 0, done.stderr
        return done.stdout

    def members(self):
        return {each["name"]: each for each in json.loads(self.cli("sessions", "--json").stdout)["sessions"]}

    def needs(self):
        return json.loads(self.cli("needs", "--json").stdout)["needs"]

    def terminals(self):
        listed = (tmux(socket, "list-sessions", "-F", "#S").stdout for socket in sockets())
        return "".join(listed).split()


def sockets():
    """Those of the tmux servers in this test's own temporary folder."""
    return list(Path(os.environ["TMUX_TMPDIR"]).glob("tmux-*/meat-proxy-*"))


def tmux(socket, *arguments):
    return subprocess.run(["tmux", "-S", socket, *arguments], capture_output=True, text=True, timeout=PATIENCE)


@pytest.fixture
def stand_ins(home, monkeypatch):
    need("tmux")
    (folder := home / "bin").mkdir()
    for client in ("claude", "codex"):
        (folder / client).write_text(f"#!{sys.executable} -IS\n{Path(__file__).with_name('stand_in.py').read_text()}")
        (folder / client).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    monkeypatch.setattr(programs, "PACKAGE_FOLDERS", ())  # A real client may be installed there.
    yield folder
    for socket in sockets():
        tmux(socket, "kill-server")


@pytest.fixture
def crew(stand_ins, site, ember):
    return Crew(site, ember, stand_ins)


def trust(home, ember, settings="", level="trusted"):
    (home / ".codex").mkdir(exist_ok=True)
    (home / ".codex/config.toml").write_text(f'{settings}\n[projects."{ember}"]\ntrust_level = "{level}"\n')
