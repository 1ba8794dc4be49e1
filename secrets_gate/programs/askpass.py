"""meatproxy-askpass: the password window for `sudo -A`. It needs no server."""

import getopt
import os
import socket
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from rooms.home import processes
from rooms.home.config import config
from rooms.home.refused import Refused
from secrets_gate import windows
from secrets_gate.commands import hazards
from secrets_gate.question import Question
from secrets_gate.runwindows.processes import guard_memory, unwind_on_signals

SUDO_NAMES = ("sudo", "sudoedit", "sudo-rs", "sudo.ws")
SUDO_FLAGS = "ABbEeHiKklNnPSsVvC:D:g:p:R:r:T:t:U:u:"
SUDO_LONG_FLAGS = ["askpass", "user=", "group=", "prompt=", "login", "shell", "set-home", "reset-timestamp"]
SPLIT_AT_SPACES = "This system does not say where one argument ends, so the command is split at every space."


def main() -> int:
    guard_memory()
    unwind_on_signals()
    sudo = os.getppid()
    try:
        question = _question(sudo, " ".join(sys.argv[1:]))
        answer = windows.ask(question, os.environ, config().timeout_s, withdrawn=lambda: os.getppid() != sudo)
        if answer.status != "answered":
            raise Refused(f"no password was given ({': '.join(filter(None, [answer.status, answer.reason]))}).")
        if "\n" in answer.value:
            raise Refused("the password had several lines, so it was not used.")
    except (Refused, OSError) as refusal:
        print(f"meatproxy-askpass: {refusal}", file=sys.stderr)
        return 1
    sys.stdout.buffer.write(f"{answer.value}\n".encode())
    return 0


def _question(pid: int, prompt: str) -> Question:
    try:
        sudo = psutil.Process(pid)
        # Any program can take the name. Only the real one runs with root's effective uid.
        is_sudo = sys.platform != "win32" and sudo.name() in SUDO_NAMES and sudo.uids().effective == 0
    except processes.UNREADABLE:
        is_sudo = False
    if not is_sudo:
        raise Refused(
            "only sudo may start this program, because it prints a password. "
            "Set SUDO_ASKPASS to its path and run `sudo -A COMMAND`."
        )
    argv, is_exact = _command_of(sudo)
    target = _target(argv) if is_exact else ""
    facts = {"Host": f"this machine ({socket.gethostname()})", "Runs as": target, "Prompt": prompt.strip()}
    return Question(
        "secret",
        caller=f"{_caller_of(sudo)}, through sudo -A",
        purpose="",
        argv=argv,
        cwd=_folder(),
        via="askpass",
        facts={label: fact for label, fact in facts.items() if fact},
        warnings=[*hazards.warnings(argv), *([] if is_exact else [SPLIT_AT_SPACES])],
    ).checked()


def _command_of(sudo: psutil.Process) -> tuple[list[str], bool]:
    """And whether its arguments are told apart. macOS shows a root process's only through `ps`, as one line."""
    with suppress(*processes.UNREADABLE):
        return sudo.cmdline(), True
    if line := processes.told_by_ps(sudo.pid, "args"):
        return line.split(" "), False
    raise Refused("sudo's command could not be read, so it cannot be shown for approval.")


def _caller_of(sudo: psutil.Process) -> str:
    with suppress(*processes.UNREADABLE):
        return f"{psutil.Process(sudo.ppid()).name()} (pid {sudo.ppid()})"
    return "a program"


def _folder() -> str:
    with suppress(OSError):  # It may have been deleted.
        return str(Path.cwd())
    return ""


def _target(argv: list[str]) -> str:
    """Empty when sudo's options are not understood. The window shows them all in any case."""
    try:
        options, command = getopt.getopt(argv[1:], SUDO_FLAGS, SUDO_LONG_FLAGS)
    except getopt.GetoptError:
        return ""
    given = dict(options)
    if (command and "=" in command[0]) or {"-g", "--group"} & set(given):
        return ""
    return given.get("-u") or given.get("--user") or "root"
