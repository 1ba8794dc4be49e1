"""Workers' terminals: sessions on a tmux server that is not the person's own. Nothing here ever sends a key."""

import hashlib
import os
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import psutil

from bridge.clients.shared.programs import client_environment, find_program
from rooms.home import processes
from rooms.home.config import config
from rooms.home.refused import Refused

# Wide enough that no dialog's title is wrapped before anyone attaches.
COLUMNS, ROWS = 160, 50
TMUX_S = 20
# For a client to run its last hooks and save its chat, before it is killed.
EXIT_S = 10
# The person's tmux.conf is read for their keys. It must not end a session that nobody is looking at.
OPTIONS = {"destroy-unattached": "off", "exit-unattached": "off", "remain-on-exit": "on", "focus-events": "on"}


class Pane(NamedTuple):
    pid: int
    has_exited: bool
    status: str
    screen: str


class Terminal(NamedTuple):
    session: str
    # Empty until it has been opened. A server that is started again may have another temporary folder.
    socket: str = ""

    @property
    def target(self) -> str:
        return f"={self.session}:^"

    def open(self, command: Sequence[str]) -> "Terminal":
        options = [word for name, value in OPTIONS.items() for word in ("set", "-g", name, value, ";")]
        size = ["-x", str(COLUMNS), "-y", str(ROWS)]
        session = ["new-session", "-d", "-P", "-F", "#{socket_path}", "-s", self.session, "-n", "worker", *size]
        done = self._tmux("start-server", ";", *options, *session, "--", *command)
        if done.returncode or not done.stdout.strip():
            raise Refused(f"tmux did not start a session: {done.stderr.strip()}")
        return self._replace(socket=done.stdout.strip())

    def pane(self) -> Pane | None:
        facts = ["display", "-p", "-t", self.target, "#{pane_pid} #{pane_dead} #{pane_dead_status}"]
        done = self._tmux("capture-pane", "-p", "-J", "-S", f"-{ROWS}", "-t", self.target, ";", *facts)
        if done.returncode:
            return None
        screen, _, last = done.stdout.removesuffix("\n").rpartition("\n")
        pid, is_dead, status = last.split(" ")
        return Pane(int(pid), is_dead == "1", status, screen)

    def end_with_its_program(self) -> None:
        """Until now it was kept, so that the last words of a failed start could be read."""
        self._tmux("set", "-w", "-t", self.target, "remain-on-exit", "off")

    def close(self, pid: int | None) -> None:
        """Return once its programs have ended. A daemon that one has started for other chats too is left alone.

        `pid` is that of its first program, if that still runs. tmux may have lost its socket, and be unable to say.
        """
        pane = self.pane()
        pid = pane.pid if pane and not pane.has_exited else pid
        running = _in_session_of(pid) if pid else []
        self._tmux("kill-session", "-t", f"={self.session}")
        end_processes(running)

    def _tmux(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        label = f"meat-proxy-{hashlib.sha256(os.fsencode(config().home)).hexdigest()[:8]}"
        command = [find_program("tmux"), "-u", *(("-S", self.socket) if self.socket else ("-L", label)), *arguments]
        try:
            return subprocess.run(
                command, env=outside_tmux(client_environment()), cwd=os.sep, stdin=subprocess.DEVNULL,
                capture_output=True, encoding="utf-8", errors="replace", timeout=TMUX_S,
            )  # fmt: skip
        except (OSError, subprocess.TimeoutExpired) as error:
            raise Refused(f"tmux could not be run ({error}).") from None


def outside_tmux(environment: Mapping[str, str]) -> dict[str, str]:
    return {name: value for name, value in environment.items() if name not in ("TMUX", "TMUX_PANE")}


def end_processes(running: list[psutil.Process]) -> None:
    for ask_to_end in (psutil.Process.terminate, psutil.Process.kill):
        for process in running:
            with suppress(psutil.Error):
                ask_to_end(process)
        deadline = time.monotonic() + EXIT_S
        while (running := list(filter(_runs, running))) and time.monotonic() < deadline:
            time.sleep(0.05)


def _runs(process: psutil.Process) -> bool:
    """A zombie has ended, and in a container nobody may ever collect it."""
    return process.is_running() and processes.started_at(process.pid) is not None


def _in_session_of(pid: int) -> list[psutil.Process]:
    found = []
    for process in psutil.process_iter():
        with suppress(OSError):
            if process.pid and os.getsid(process.pid) == pid:
                found.append(process)
    return found
