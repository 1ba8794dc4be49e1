"""List the Claude Code and Codex chats that are open on this machine, without joining them to a room."""

from argparse import ArgumentParser, Namespace
from typing import Any

from meatproxy_site.cli import shell

EXAMPLE = "meat-proxy discover --table"
HEAD = ("RUNTIME", "SESSION", "STATE", "WAKE", "JOINED AS", "FOLDER")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--table", action="store_true", help="print a table instead of JSON")


def run(options: Namespace) -> None:
    answer = shell.request("discover", {})
    shell.show(_table(answer["chats"]) if options.table else shell.as_json(answer))


def _table(chats: list[dict[str, Any]]) -> str:
    if not chats:
        return "No chat is open."
    rows = [HEAD, *map(_cells, chats)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _cells(chat: dict[str, Any]) -> tuple[str, ...]:
    cells = (
        chat["runtime"],
        chat["session"],
        chat["state"],
        chat["wake_route"],
        ", ".join(chat["joined_as"]),
        chat["cwd"],
    )
    return tuple(" ".join((cell or "-").split()) for cell in cells)
