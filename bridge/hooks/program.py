"""The copy of `hook.py` in the home, and the commands that run it."""

import shlex
from contextlib import suppress
from pathlib import Path
from typing import Any

from bridge import hook
from bridge.clients import registry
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


def handler(*arguments: str, timeout: int = TIMEOUT_S) -> dict[str, Any]:
    """As both clients' settings take it."""
    return {"type": "command", "command": command(*arguments), "timeout": timeout}


def command(*arguments: str, with_pid: bool = False) -> str:
    """Silent and successful even when Python or the script is gone: to a client, exit 2 means "deny"."""
    return f"{hook.PARENT_PID}=$PPID " * with_pid + f"{invocation(*arguments)} 2>/dev/null || true"


def rewake_command(client: str) -> str:
    """Exits 2, with the notice on stderr, only when the script asks for a wake-up."""
    return f"{invocation(client, 'rewake')} >&2 2>/dev/null; [ $? != {hook.WAKE} ] || exit 2"


def invocation(*arguments: str) -> str:
    return shlex.join(words(*arguments))


def words(*arguments: str) -> list[str]:
    return [Path(PYTHON).as_posix(), "-I", "-S", (config().home / "hook.py").as_posix(), *arguments]
