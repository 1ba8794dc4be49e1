"""Every client that `shells.py` lists, loaded whole. Nothing here imports Django."""

from importlib import import_module

from bridge.clients.contract import Client, McpCall, Origin
from bridge.clients.shells import SHELL_VARIABLES, SHELLS
from rooms.home.refused import Refused

CLIENTS: dict[str, Client] = {}
# The package in which each client's capabilities are looked for.
FOLDERS: dict[str, str] = {}


def register(module: str) -> None:
    found = import_module(module)
    CLIENTS[found.CLIENT.name], FOLDERS[found.CLIENT.name] = found.CLIENT, found.__package__ or ""


def named(name: str) -> Client:
    if name not in CLIENTS:
        raise Refused(f"there is no client {name!r}. Use one of: {', '.join(CLIENTS)}.")
    return CLIENTS[name]


def origin_of(call: McpCall) -> tuple[Client, Origin] | None:
    """The client whose marks the call bears. A mere likeness counts only if no other client knows the call."""
    found = [(client, origin) for client in CLIENTS.values() if (origin := client.origin_of(call))]
    return min(found, key=lambda each: bool(each[1].likeness), default=None)


def chat_variables() -> list[str]:
    return [*(name for client in CLIENTS.values() for name in client.chat_variables), *SHELL_VARIABLES]


def in_a_chat() -> str:
    """A test, in sh, that passes in any client's shell."""
    return " || ".join(filter(None, (client.in_its_shell for client in CLIENTS.values())))


def hook_variables() -> str:
    """As `bridge/hook.py` takes them."""
    return " ".join(dict.fromkeys(name for client in CLIENTS.values() for name in client.hook_variables))


for _name in SHELLS:
    register(f"bridge.clients.{_name}.client")
