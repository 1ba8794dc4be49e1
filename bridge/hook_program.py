"""The copy of `hook.py` in the home, and the commands that run it."""

import os
import shlex
import sys
from pathlib import Path

from bridge import hook
from rooms.home.config import config


def place() -> None:
    """In the home, its path outlives upgrades, and so does Codex's trust in the command."""
    home = config().home
    for name, content in (("hook.py", Path(hook.__file__).read_bytes()), ("address", f"{config().url}\n".encode())):
        file = home / name
        if not file.exists() or file.read_bytes() != content:
            draft = home / f".{name}.{os.getpid()}"
            draft.write_bytes(content)
            draft.replace(file)


def command(*arguments: str) -> str:
    """Silent and successful even when Python or the script is gone: to a client, exit 2 means "deny"."""
    return f"{_invocation(*arguments)} 2>/dev/null || true"


def rewake_command(client: str) -> str:
    """Exits 2, with the notice on stderr, only when the script asks for a wake-up."""
    return f"{_invocation(client, 'rewake')} >&2 2>/dev/null; [ $? != {hook.WAKE} ] || exit 2"


def _invocation(*arguments: str) -> str:
    return shlex.join([Path(sys.executable).as_posix(), "-I", "-S", (config().home / "hook.py").as_posix(), *arguments])
