"""The program that tmux starts for a worker: it runs the set-up command, and then becomes the client.

Its orders come in a file, because tmux would take a `;` in a prompt for its own, limits a command's length, and gives
every session the environment of the first.
"""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from bridge.launching import own_work
from rooms.home.refused import Refused

# They describe a terminal, so they are the pane's and not those of whoever launched it.
PANE_VARIABLES = ("TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TMUX", "TMUX_PANE", "COLUMNS", "LINES")
# Set in a git alias, these would have the worker's git act on the checkout that it was launched from.
CHECKOUT_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")


class Orders(NamedTuple):
    folder: str
    command: list[str]
    environment: dict[str, str]
    is_new_worktree: bool
    needs_baseline: bool
    setup: str
    setup_variables: dict[str, str]


def main(file: Path) -> None:
    orders = Orders(*json.loads(file.read_bytes()))
    file.unlink()  # The environment holds the person's keys.
    withheld = (*PANE_VARIABLES, *CHECKOUT_VARIABLES)
    environment = {name: value for name, value in orders.environment.items() if name not in withheld}
    environment |= {name: os.environ[name] for name in PANE_VARIABLES if name in os.environ} | {"PWD": orders.folder}
    os.chdir(orders.folder)
    if orders.needs_baseline:
        with own_work.setting_up(Path(orders.folder), is_new=orders.is_new_worktree):
            if orders.setup:
                _run_setup(orders.setup, environment | orders.setup_variables)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execve(orders.command[0], orders.command, environment)


def _run_setup(command: str, environment: dict[str, str]) -> None:
    print(f"$ {command}", flush=True)
    if status := subprocess.call(command, shell=True, env=environment):
        sys.exit(status)


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]))
    except (OSError, Refused) as error:
        sys.exit(str(error))
