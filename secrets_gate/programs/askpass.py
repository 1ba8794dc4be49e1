"""meatproxy-askpass: the password window for `sudo -A`. It needs no server."""

import getopt
import os
import socket
import sys
from pathlib import Path

from rooms.home.config import config
from rooms.home.refused import Refused
from secrets_gate import windows
from secrets_gate.commands import hazards
from secrets_gate.question import Question
from secrets_gate.runwindows.processes import guard_memory, unwind_on_signals

SUDO_NAMES = ("sudo", "sudoedit", "sudo-rs", "sudo.ws")
SUDO_FLAGS = "ABbEeHiKklNnPSsVvC:D:g:p:R:r:T:t:U:u:"
SUDO_LONG_FLAGS = ["askpass", "user=", "group=", "prompt=", "login", "shell", "set-home", "reset-timestamp"]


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


def _question(sudo: int, prompt: str) -> Question:
    status = _status(sudo)
    # Any program can take the name. Only the real one runs with root's effective uid.
    if status.get("Name") not in SUDO_NAMES or status["Uid"].split()[1] != "0":
        raise Refused(
            "only sudo may start this program, on Linux, because it prints a password. "
            "Set SUDO_ASKPASS to its path and run `sudo -A COMMAND`."
        )
    argv = os.fsdecode(Path(f"/proc/{sudo}/cmdline").read_bytes()).removesuffix("\0").split("\0")
    facts = {"Host": f"this machine ({socket.gethostname()})", "Runs as": _target(argv), "Prompt": prompt.strip()}
    return Question(
        "secret",
        caller=f"{_status(int(status['PPid'])).get('Name', 'a program')} (pid {status['PPid']}), through sudo -A",
        purpose="",
        argv=argv,
        cwd=os.path.realpath("/proc/self/cwd"),
        via="askpass",
        facts={label: fact for label, fact in facts.items() if fact},
        warnings=hazards.warnings(argv),
    ).checked()


def _status(pid: int) -> dict[str, str]:
    try:
        lines = Path(f"/proc/{pid}/status").read_text(errors="replace").splitlines()
    except OSError:
        return {}
    return dict(line.partition(":\t")[::2] for line in lines)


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
