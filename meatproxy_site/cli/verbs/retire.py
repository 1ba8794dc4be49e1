"""Take an agent out of its room: its claims are freed, its name is open, and no mail wakes it."""

import os
from argparse import ArgumentParser, Namespace

from bridge.clients.dialects import chats_in
from meatproxy_site.cli import human, shell

EXAMPLE = "meat-proxy retire reviewer"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "who", nargs="?", default="", help="a name, name@room or a session id (default in an agent's shell: its chat)"
    )
    shell.add_room(parser)
    shell.add_json(parser)


def run(options: Namespace) -> None:
    chosen, caller = {"who": options.who, "room": options.room}, shell.caller(vars(options))
    if chats_in(os.environ):
        answer = shell.request("retire/own", chosen | {"caller": caller})
    else:
        answer = human.call("retire", "retire", chosen | {"cwd": caller.get("cwd", "")})
    shell.show(shell.as_json(answer) if options.json else f"Retired {', '.join(answer['retired'])}.")
