"""The copy of `hook.py` in the home, and the commands that run it."""

import re
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Any

from bridge import hook
from bridge.clients import registry
from rooms.home import command_lines
from rooms.home.config import config
from rooms.home.interpreter import PYTHON
from rooms.storage import disk

# Only a backstop: the program gives up by itself long before.
TIMEOUT_S = 10
# Above the longest HOOK_WAIT, so that changing that setting needs no new install, which would void Codex's trust.
STOP_TIMEOUT_S = 3660
# On a machine that uses another's server. An upgrade does not rewrite it, so it holds nothing that may change.
STUB = b"""\
import os, site, sys

site.main()  # The command has -S, but this program needs the installed package.
os.environ["MEATPROXY_HOME"] = __file__.removesuffix("hook.py") or "."

from bridge.remote_hook import main

sys.exit(main(sys.argv[1:]))
"""
# The exit code by which a background hook wakes its chat.
WAKING_EXIT = 2
# With no shell, this does what the ends of `command` and `rewake_command` do.
STARTER = f"""\
import sys
try:
    __file__ = sys.argv.pop(1)
    if 'rewake' in sys.argv: sys.stdout = sys.stderr
    with open(__file__, 'rb') as script: source = script.read()
    exec(source)
except BaseException as end:
    sys.exit({WAKING_EXIT} if getattr(end, 'code', 0) == {hook.WAKE} else 0)"""
_IN_SH = re.compile(r" -I -S (.*/hook\.py'? [\w -]+?)(?: >&2)? 2>/dev/null")
_IN_POWERSHELL = re.compile(r" -I -S (.*/hook\.py'? [\w -]+) 2>\$null")


def source() -> bytes:
    if config().server_url:
        return STUB
    filled_in = f'CLIENTS_VARIABLES = "{registry.hook_variables()}"'
    return Path(hook.__file__).read_bytes().replace(b'CLIENTS_VARIABLES = ""', filled_in.encode())


def place(*, keep_address: bool = False) -> None:
    """In the home, its path outlives upgrades, and so does Codex's trust in the command."""
    home, contents = config().home, {"hook.py": source()}
    if not (keep_address and (home / "address").exists()):
        contents["address"] = f"{config().url}\n".encode()
    for name, content in contents.items():
        file = home / name
        if not file.exists() or file.read_bytes() != content:
            with disk.replacing(file, 0o644) as stream:
                stream.write(content)


def refresh() -> None:
    """For a machine with no server of its own to do it at each start. An earlier release's copy may no longer run."""
    if config().server_url and (config().home / "hook.py").exists():
        with suppress(OSError):  # A sandbox may have made the home read-only.
            place()


def remove() -> None:
    """An open chat may keep its hooks until it restarts. Without these files they do nothing."""
    for name in ("hook.py", "address"):
        (config().home / name).unlink(missing_ok=True)


def handler(client: str, *arguments: str, timeout: int = TIMEOUT_S) -> dict[str, Any]:
    """In the form that most clients' settings share."""
    return {"type": "command", **running(client, *arguments), "timeout": timeout}


def running(client: str, *arguments: str) -> dict[str, Any]:
    """The keys of a handler that say what to run, for the shell that this client has on this system."""
    found = registry.named(client)
    shell, with_pid = found.hook_shell, found.shell.pid_variable == hook.PARENT_PID
    in_sh = rewake_command(client) if "rewake" in arguments else command(client, *arguments, with_pid=with_pid)
    if not command_lines.ON_WINDOWS:
        return {"command": in_sh}
    python, *flags, script = plain = words()
    if shell.can_do_without:
        return {"command": python, "args": [*flags, "-c", STARTER, script, client, *arguments]}
    plain += [client, *arguments]
    line = f"try {{ {command_lines.for_powershell(plain)} 2>$null }} catch {{}}; exit 0"
    line = f"$env:{hook.SHELL_PID} = $PID; " * with_pid + line
    if shell.may_be_cmd:
        line = command_lines.in_powershell_or_cmd(line, f"{command_lines.for_cmd(plain)} 2>nul & exit 0")
    return {"command": in_sh, shell.windows_key: line}


def arguments_of(handler: object) -> list[str]:
    """The script, the client and what follows, if `running` made this handler, with whichever Python and home."""
    match handler:
        case {"args": ["-I", "-S", "-c", _, str(script), *rest]} if script.endswith("/hook.py"):
            return [script, *map(str, rest)]
        case {"command": str(line)} if found := _IN_SH.search(line):
            with suppress(ValueError):
                return shlex.split(found[1])
        case {"command": str(line)} if found := _IN_POWERSHELL.search(line):
            return command_lines.words_in_powershell(found[1])
    return []


def command(*arguments: str, with_pid: bool = False) -> str:
    """For sh. Silent and successful even when Python or the script is gone: to a client, exit 2 means "deny"."""
    return f"{hook.PARENT_PID}=$PPID " * with_pid + f"{invocation(*arguments)} 2>/dev/null || true"


def rewake_command(client: str) -> str:
    """For sh. It wakes the chat, with the notice on stderr, only when the script asks for that."""
    return f"{invocation(client, 'rewake')} >&2 2>/dev/null; [ $? != {hook.WAKE} ] || exit {WAKING_EXIT}"


def invocation(*arguments: str) -> str:
    return command_lines.for_sh(words(*arguments))


def words(*arguments: str) -> list[str]:
    return [Path(PYTHON).as_posix(), "-I", "-S", (config().home / "hook.py").as_posix(), *arguments]
