"""The flags that the work list's verbs share."""

from argparse import ArgumentParser, Namespace
from typing import Any

STATUSES = "working, waiting, blocked, idle or done"


def add_filters(parser: ArgumentParser) -> None:
    parser.add_argument("--runtime", help="only this client, such as claude or codex")
    parser.add_argument("--status", help=f"only those that report {STATUSES}, or are unreported")
    parser.add_argument("--fresh", action="store_true", help="only those heard from within five minutes")
    parser.add_argument("--all", action="store_true", help="also those that finished over six hours ago")
    parser.add_argument("--after", type=int, metavar="N", help="the next page: N is the last one's next_after")


def filters(options: Namespace) -> dict[str, Any]:
    return {name: getattr(options, name) for name in ("runtime", "status", "fresh", "all", "after")}


def add_ask(parser: ArgumentParser, prefix: str = "") -> None:
    """All of an ask but its text."""
    parser.add_argument(f"--{prefix}to", dest="to", metavar="PERSON", help="whom the ask is for")
    parser.add_argument(f"--{prefix}kind", dest="kind", help="decide (the default), act or approve")
    parser.add_argument(
        f"--{prefix}option", dest="options", action="append", metavar="TEXT",
        help="a preset answer; give 2 to 4, the recommended one first",
    )  # fmt: skip


def ask(options: Namespace) -> dict[str, Any]:
    return {name: value for name in ("to", "kind", "options") if (value := getattr(options, name)) is not None}


def add_which_ask(parser: ArgumentParser) -> None:
    parser.add_argument("session", help="who asked: NAME, NAME@ROOM or the id of its chat")
    parser.add_argument("--ask-at", required=True, metavar="TIME", help="the ask's raised_at, from `sessions`")
