"""Finding a client's program, and the environment in which to start it."""

import os
import shutil
from pathlib import Path

from rooms.refused import Refused

# A server that starts at login has a bare PATH. The clients' installers put them here.
USUAL_FOLDERS = ("~/.local/bin", "~/.claude/local", "~/.npm-global/bin", "/opt/homebrew/bin", "/usr/local/bin")
# A server started from an agent's shell inherits these, and its children would pass for part of that chat.
CHAT_VARIABLES = (
    "CLAUDECODE",
    "CLAUDE_CODE_CHILD_SESSION",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_MESSAGING_SOCKET",
    "CLAUDE_CODE_MESSAGING_TOKEN",
    "CLAUDE_CODE_SESSION_ATTENDED",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_PID",
    "CLAUDE_PROJECT_DIR",
    "CODEX_SESSION_ID",
    "CODEX_THREAD_ID",
)


def find_program(name: str) -> str:
    if program := shutil.which(name, path=client_environment()["PATH"]):
        return program
    raise Refused(f"`{name}` is not installed, or not on Meat Proxy's PATH. Install it, then restart the server.")


def client_environment() -> dict[str, str]:
    path = [*os.get_exec_path(), *(str(Path(folder).expanduser()) for folder in USUAL_FOLDERS)]
    inherited = {name: value for name, value in os.environ.items() if name not in CHAT_VARIABLES}
    return inherited | {"PATH": os.pathsep.join(path)}
