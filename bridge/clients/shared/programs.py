"""Finding a client's program, and the environment in which to start it."""

import os
import shutil
from pathlib import Path

from rooms.home.refused import Refused
from rooms.home.starting import CHAT_VARIABLES

# A server that starts at login has a bare PATH. The clients' installers put them here.
USUAL_FOLDERS = ("~/.local/bin", "~/.claude/local", "~/.npm-global/bin", "/opt/homebrew/bin", "/usr/local/bin")
# The first would take over every Django project that the chat works on, and the URLs may hold passwords.
SERVER_VARIABLES = ("DJANGO_SETTINGS_MODULE", "MEATPROXY_DATABASE_URL", "MEATPROXY_REDIS_URL")


def find_program(name: str) -> str:
    if program := shutil.which(name, path=client_environment()["PATH"]):
        return program
    raise Refused(f"`{name}` is not installed, or not on Meat Proxy's PATH. Install it, then restart the server.")


def client_environment() -> dict[str, str]:
    path = [*os.get_exec_path(), *(str(Path(folder).expanduser()) for folder in USUAL_FOLDERS)]
    inherited = {name: value for name, value in os.environ.items() if name not in (*CHAT_VARIABLES, *SERVER_VARIABLES)}
    return inherited | {"PATH": os.pathsep.join(path)}
