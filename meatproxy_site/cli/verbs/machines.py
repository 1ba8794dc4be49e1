"""List the other machines of a shared server, issue or revoke the token of one, or limit its rooms."""

import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from meatproxy_site.cli import human, table
from rooms.home.refused import Refused

EXAMPLE = "meat-proxy machines --issue devbox"


def add_arguments(parser: ArgumentParser) -> None:
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--issue", metavar="NAME", help="print a new token for this machine, ending any earlier one")
    action.add_argument("--revoke", metavar="NAME", help="end this machine's token, chats and claims")
    action.add_argument("--limit", metavar="NAME", help="keep this machine to the rooms given, or with none, lift that")
    parser.add_argument("--room", action="append", default=[], help="with --limit, a room that it may use; repeatable")


def run(options: Namespace) -> None:
    if options.room and options.limit is None:
        raise Refused("--room goes with --limit NAME. Nothing was changed.")
    if options.issue is not None:
        issued = human.call("machines", "machines/issue", {"name": options.issue})
        print(issued["token"])
        hint = f"It is shown only once. On that machine, run: meat-proxy install --server {issued['url']}"
        print(hint, file=sys.stderr)
    elif options.revoke is not None:
        human.call("machines", "machines/revoke", {"name": options.revoke})
        print("Revoked.")
    elif options.limit is not None:
        rooms = human.call("machines", "machines/limit", {"name": options.limit, "rooms": options.room})
        print(f"It may use only: {', '.join(rooms)}." if rooms else "It may join any room.")
    elif found := human.call("machines", "machines"):
        print(*table.lines([_row(machine) for machine in found]), sep="\n")
    else:
        print("No machine has a token. `meat-proxy machines --issue NAME` makes one.")


def _row(machine: dict[str, Any]) -> dict[str, str]:
    state = "revoked" if machine["revoked"] else "active"
    rooms = ", ".join(machine["rooms"]) or "any"
    return {"MACHINE": machine["name"], "TOKEN": state, "ISSUED": machine["issued_at"][:10], "ROOMS": rooms}
