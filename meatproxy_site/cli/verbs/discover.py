"""List the Claude Code and Codex chats that are open on this machine, without joining them to a room."""

from argparse import ArgumentParser, Namespace
from typing import Any

from meatproxy_site.cli import shell, table

EXAMPLE = "meat-proxy discover --table"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--table", action="store_true", help="print a table instead of JSON")


def run(options: Namespace) -> None:
    answer = shell.request("discover", {})
    if not options.table:
        shell.show(shell.as_json(answer))
        return
    rows = [_cells(chat) for chat in answer["chats"]]
    shell.show("\n".join(table.lines(rows)) if rows else "No chat is open.")


def _cells(chat: dict[str, Any]) -> dict[str, str | None]:
    return {
        "RUNTIME": chat["runtime"],
        "SESSION": chat["session"],
        "STATE": chat["state"],
        "WAKE": chat["wake_route"],
        "JOINED AS": ", ".join(chat["joined_as"]),
        "FOLDER": chat["cwd"],
    }
