"""The one list of clients, and whose shell a command runs in. It loads only each folder's `__init__.py`."""

from collections.abc import Mapping
from importlib import import_module

from bridge.clients.shell import Shell

# By the client's name, which is also its folder's.
SHELLS: dict[str, Shell] = {}
# Each marks the shell of a client that may not name its chat there.
SHELL_VARIABLES: list[str] = []


def register(name: str) -> None:
    """The folder has a `SHELL`, a `SHELL_VARIABLE`, or both. With a `SHELL` it also has a `CLIENT`, in `client.py`."""
    package = import_module(f"bridge.clients.{name}")
    if hasattr(package, "SHELL"):
        SHELLS[name] = package.SHELL
    if variable := getattr(package, "SHELL_VARIABLE", ""):
        SHELL_VARIABLES.append(variable)


def chats_in(environ: Mapping[str, str]) -> dict[str, str]:
    """The session id, by client, of each chat whose shell this is. One client can be started from another."""
    return {name: found for name, shell in SHELLS.items() if (found := environ.get(shell.session_variable))}


def known_only_by_process(environ: Mapping[str, str]) -> list[str]:
    """The clients whose shell this is, but which name no chat in it."""
    return [name for name, shell in SHELLS.items() if any(map(environ.get, shell.unnamed_chat_variables))]


def is_an_agents_shell(environ: Mapping[str, str]) -> bool:
    return bool(chats_in(environ)) or any(map(environ.get, SHELL_VARIABLES))


register("claude")
register("codex")
register("gemini")
register("opencode")
register("copilot")
