"""Reaching a client on this machine: its program, the environment in which to start it, and its sockets."""

import os
import shutil
import stat
import sys
from collections.abc import Mapping
from pathlib import Path

from bridge.clients import registry
from rooms.home.refused import Refused

# A server that starts at login has a bare PATH. The clients' installers put them here.
USER_FOLDERS = ("~/.local/bin",)
PACKAGE_FOLDERS = ("~/.npm-global/bin", "/opt/homebrew/bin", "/usr/local/bin")
# The first would take over every Django project that the chat works on, and the URLs may hold passwords.
SERVER_VARIABLES = ("DJANGO_SETTINGS_MODULE", "MEATPROXY_DATABASE_URL", "MEATPROXY_REDIS_URL", "MEATPROXY_ALERTS")


def find_program(name: str, environment: Mapping[str, str] | None = None) -> str:
    if program := shutil.which(name, path=client_environment(environment)["PATH"]):
        return program
    if environment:
        raise Refused(f"`{name}` is not installed, or not on the PATH. Install it first.")
    raise Refused(f"`{name}` is not installed, or not on Meat Proxy's PATH. Install it, then restart the server.")


def find_tmux(environment: Mapping[str, str] | None = None) -> str:
    if sys.platform == "win32":
        raise Refused(
            "workers run in tmux, which Windows does not have. Open the chat yourself and have it join the room, "
            "or run Meat Proxy and the clients inside WSL."
        )
    return find_program("tmux", environment)


def client_environment(environment: Mapping[str, str] | None = None) -> dict[str, str]:
    """From this process's, unless another is given."""
    environment = environment or os.environ
    own = [folder for client in registry.CLIENTS.values() for folder in client.program_folders]
    folders = (*USER_FOLDERS, *own, *PACKAGE_FOLDERS)
    path = [*os.get_exec_path(environment), *(str(Path(folder).expanduser()) for folder in folders)]
    withheld = (*registry.chat_variables(), *SERVER_VARIABLES)
    inherited = {name: value for name, value in environment.items() if name not in withheld}
    return inherited | {"PATH": os.pathsep.join(path)}


def own_socket(path: Path) -> Path:
    """The real path of a socket that belongs to this user. Anything else raises OSError.

    The clients put their sockets under /tmp, where another user could have got there first.
    """
    if sys.platform == "win32":
        raise OSError(f"{path} cannot be reached: this system has no Unix sockets")
    real = path.resolve()
    found = real.stat()
    if not stat.S_ISSOCK(found.st_mode):
        raise PermissionError(f"{real} is not a socket")
    if found.st_uid != os.getuid():
        raise PermissionError(f"{real} belongs to another user")
    return real
