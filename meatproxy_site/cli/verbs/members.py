"""The chats and machines that the server knows."""

import os
import sys
from argparse import Namespace
from typing import Any

from bridge.clients.shells import is_an_agents_shell
from meatproxy_site.cli import shell
from meatproxy_site.cli.output import as_json, show, table
from meatproxy_site.cli.parsers import JSON, ROOM, argument, one_of, verb
from meatproxy_site.cli.verbs import workers
from rooms.home.refused import Refused


@verb("meat-proxy discover --table", argument("--table", action="store_true", help="print a table instead of JSON"))
def discover(options: Namespace) -> None:
    """List the chats that are open on this machine, without joining them to a room."""
    answer = shell.request("discover", {})
    if not options.table:
        show(as_json(answer))
        return
    rows = [_chat_row(chat) for chat in answer["chats"]]
    show("\n".join([*(table(rows) if rows else ["No chat is open."]), *answer["notes"]]))


def _chat_row(chat: dict[str, Any]) -> dict[str, str | None]:
    return {
        "RUNTIME": chat["runtime"],
        "SESSION": chat["session"],
        "STATE": chat["state"],
        "WAKE": chat["wake_route"],
        "JOINED AS": ", ".join(chat["joined_as"]),
        "FOLDER": chat["cwd"],
    }


@verb(
    "meat-proxy retire reviewer",
    argument(
        "who", nargs="?", default="", help="a name, name@room or a session id (default in an agent's shell: its chat)"
    ),
    argument("--close", action="store_true", help="end a launched worker's client, and tidy up if no work is lost"),
    ROOM,
    JSON,
)
def retire(options: Namespace) -> None:
    """Take an agent out of its room: its claims are freed, its name is open, and no mail wakes it."""
    if options.close:
        workers.close(options)
        return
    chosen, caller = {"who": options.who, "room": options.room}, shell.caller(vars(options))
    if is_an_agents_shell(os.environ):
        answer = shell.request("retire/own", chosen | {"caller": caller})
    else:
        answer = shell.call_as_human("retire", "retire", chosen | {"cwd": caller.get("cwd", "")})
    show(as_json(answer) if options.json else f"Retired {', '.join(answer['retired'])}.")


@verb(
    "meat-proxy machines --issue devbox",
    one_of(
        argument("--issue", metavar="NAME", help="print a new token for this machine, ending any earlier one"),
        argument("--revoke", metavar="NAME", help="end this machine's token, chats and claims"),
        argument("--limit", metavar="NAME", help="keep this machine to the rooms given, or with none, lift that"),
    ),
    argument("--room", action="append", default=[], help="with --limit, a room that it may use; repeatable"),
)
def machines(options: Namespace) -> None:
    """List the other machines of a shared server, issue or revoke the token of one, or limit its rooms."""
    if options.room and options.limit is None:
        raise Refused("--room goes with --limit NAME. Nothing was changed.")
    if options.issue is not None:
        issued = shell.call_as_human("machines", "machines/issue", {"name": options.issue})
        print(issued["token"])
        hint = f"It is shown only once. On that machine, run: meat-proxy install --server {issued['url']}"
        print(hint, file=sys.stderr)
    elif options.revoke is not None:
        shell.call_as_human("machines", "machines/revoke", {"name": options.revoke})
        print("Revoked.")
    elif options.limit is not None:
        rooms = shell.call_as_human("machines", "machines/limit", {"name": options.limit, "rooms": options.room})
        print(f"It may use only: {', '.join(rooms)}." if rooms else "It may join any room.")
    elif found := shell.call_as_human("machines", "machines"):
        print(*table([_machine_row(machine) for machine in found]), sep="\n")
    else:
        print("No machine has a token. `meat-proxy machines --issue NAME` makes one.")


def _machine_row(machine: dict[str, Any]) -> dict[str, str]:
    state = "revoked" if machine["revoked"] else "active"
    rooms = ", ".join(machine["rooms"]) or "any"
    return {"MACHINE": machine["name"], "TOKEN": state, "ISSUED": machine["issued_at"][:10], "ROOMS": rooms}
