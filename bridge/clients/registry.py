"""The one list of clients. Nothing here imports Django."""

from collections.abc import Mapping
from importlib import import_module

from bridge.clients.contract import Client, McpCall, Origin
from rooms.home.refused import Refused

CLIENTS: dict[str, Client] = {}
# The package in which each client's capabilities are looked for.
FOLDERS: dict[str, str] = {}
# Each marks the shell of a client that may not name its chat there.
SHELL_VARIABLES: list[str] = []


def register(folder: str) -> None:
    """The folder has a `CLIENT`, a `SHELL_VARIABLE`, or both."""
    package = import_module(folder)
    if client := getattr(package, "CLIENT", None):
        CLIENTS[client.name], FOLDERS[client.name] = client, folder
    if variable := getattr(package, "SHELL_VARIABLE", ""):
        SHELL_VARIABLES.append(variable)


def named(name: str) -> Client:
    if name not in CLIENTS:
        raise Refused(f"there is no client {name!r}. Use one of: {', '.join(CLIENTS)}.")
    return CLIENTS[name]


def origin_of(call: McpCall) -> tuple[Client, Origin] | None:
    """The client whose marks the call bears. A mere likeness counts only if no other client knows the call."""
    found = [(client, origin) for client in CLIENTS.values() if (origin := client.origin_of(call))]
    return min(found, key=lambda each: bool(each[1].likeness), default=None)


def chats_in(environ: Mapping[str, str]) -> dict[str, str]:
    """The session id, by client, of each chat whose shell this is. One client can be started from another."""
    return {name: found for name, client in CLIENTS.items() if (found := environ.get(client.session_variable))}


def known_only_by_process(environ: Mapping[str, str]) -> list[str]:
    """The clients whose shell this is, but which name no chat in it."""
    unnamed = (client for client in CLIENTS.values() if client.pid_variable and not client.session_variable)
    return [client.name for client in unnamed if any(map(environ.get, client.chat_variables))]


def is_an_agents_shell(environ: Mapping[str, str]) -> bool:
    return bool(chats_in(environ)) or any(map(environ.get, SHELL_VARIABLES))


def chat_variables() -> list[str]:
    return [*(name for client in CLIENTS.values() for name in client.chat_variables), *SHELL_VARIABLES]


def in_a_chat() -> str:
    """A test, in sh, that passes in any client's shell."""
    return " || ".join(filter(None, (client.in_its_shell for client in CLIENTS.values())))


def hook_variables() -> str:
    """As `bridge/hook.py` takes them."""
    return " ".join(dict.fromkeys(name for client in CLIENTS.values() for name in client.hook_variables))


register("bridge.clients.claude")
register("bridge.clients.codex")
register("bridge.clients.gemini")
register("bridge.clients.opencode")
register("bridge.clients.copilot")
