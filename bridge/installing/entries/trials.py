"""Runs the installed commands as a client would. Settings that look right say nothing of whether a shell takes them."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from typing import Any

from bridge import hook
from bridge.clients.contract import Client
from bridge.hooks import program
from bridge.installing.checks import Check, failed, passed
from bridge.installing.entries import hook_entries
from bridge.installing.entries.connection import headers_command
from bridge.installing.settings_files.parts import Part
from rooms.home import command_lines

# PowerShell's first start after a login takes seconds.
ANSWER_S = 30
PAYLOAD = hook.TRIAL + "Zoë 世界".encode()
# The clients prefer the first. Only the second comes with Windows.
POWERSHELLS = ("pwsh", "powershell")
OWN_SHELLS = ("zsh", "bash")
FIX = "Run it yourself to see why, then run `meat-proxy install`."

# Text is for the system's shell.
Command = list[str] | str


def checks(client: Client, parts: list[Part]) -> Iterator[Check]:
    """Only for parts that are as `install` writes them, so that nothing of anyone else's is run."""
    yield _hooks(client, hook_entries.ours_in(parts))
    line = headers_command(client.name)
    if json.dumps(line) in json.dumps([part.settings() for part in parts], default=str):
        done = _run(line)
        if done.returncode or b"Authorization" not in done.stdout:
            yield failed("token command", f"`{line}` gives no token{_complaint(done)}", FIX)


def _hooks(client: Client, handlers: list[dict[str, Any]]) -> Check:
    """One of each kind, since the others differ only in their arguments."""
    name, answer = "hooks run", hook.answer_to_trial(PAYLOAD)
    kinds = {"rewake" in program.arguments_of(handler): handler for handler in reversed(handlers)}
    commands = {wakes: as_client_runs(client, handler) for wakes, handler in kinds.items()}
    # A plugin has no handlers, and starts the program itself.
    for wakes, command in (commands or {False: program.words(client.name)}).items():
        done = _run(command)
        printed = done.stderr if wakes else done.stdout
        if done.returncode != (program.WAKING_EXIT if wakes else 0) or answer not in printed:
            line = command if isinstance(command, str) else command_lines.for_typing(command)
            return failed(name, f"`{line}` does not run the hook program{_complaint(done)}", FIX)
        if not wakes and (extra := printed.replace(answer, b"").decode(errors="replace").strip()):
            detail = f"its shell prints {extra.splitlines()[0]!r} too, which spoils every verdict"
            return failed(name, detail, "Have its start-up files print only in a terminal.")
    return passed(name, "tried as the client runs them")


def as_client_runs(client: Client, handler: dict[str, Any]) -> Command:
    if "args" in handler:
        return [handler["command"], *handler["args"]]
    if command_lines.ON_WINDOWS:
        line: str = handler[client.hook_shell.windows_key]
        powershell = next(filter(None, map(shutil.which, POWERSHELLS)), None)
        if client.hook_shell.may_be_cmd and not powershell:
            return line
        return [powershell or POWERSHELLS[-1], "-NoProfile", "-NonInteractive", "-Command", line]
    own = os.environ.get("SHELL", "")
    shell = client.hook_shell.posix or (own if own.endswith(OWN_SHELLS) else "sh")
    path = os.pathsep.join([*os.get_exec_path(), os.defpath])
    return [shutil.which(shell, path=path) or shell, "-c", handler["command"]]


def _run(command: Command) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            command, shell=isinstance(command, str), input=PAYLOAD, capture_output=True, timeout=ANSWER_S
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return subprocess.CompletedProcess(command, 1, b"", str(error).encode())


def _complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    lines = done.stderr.decode(errors="replace").strip().splitlines()
    return f" ({lines[-1].strip()})" if lines else ""
