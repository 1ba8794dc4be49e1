"""Print the work list of every room, as JSON or as a table."""

import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from meatproxy_site.cli import shell, table, work_list
from rooms.work import fields

EXAMPLE = "meat-proxy sessions --table"
# These columns appear only when some entry fills them.
OPTIONAL = ("LANE", "STAGE", "ASK")
# Each ask is shown whole under the table.
ASK_WIDTH = 24


def add_arguments(parser: ArgumentParser) -> None:
    shell.add_room(parser, None, "every room")
    work_list.add_filters(parser)
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--table", action="store_true", help="print a table, and how to answer each ask")
    form.add_argument("--json", action="store_true", help="print JSON (the default)")


def run(options: Namespace) -> None:
    page = shell.call("who", {"room": options.room, **work_list.filters(options)})["data"]
    if not options.table:
        shell.show(shell.as_json(page))
        return
    entries = page["sessions"]
    rows = table.lines([_cells(entry) for entry in entries], OPTIONAL) if entries else ["Nobody to show."]
    shell.show("\n".join([*rows, *(line for entry in entries for line in _asks(entry)), *_foot(page)]))


def _cells(entry: dict[str, Any]) -> dict[str, str | None]:
    report = entry["report"] or {}
    ask = entry["asks"][0]["text"] if entry["asks"] else ""
    return {
        "SESSION": entry["address"],
        "RUNTIME": entry["runtime"],
        "OBSERVED": entry["state"],
        "STATUS": entry["status"] + "*" * entry["needs_update"],
        "CONTACT": f"{entry['contact']} ago",
        "FRESHNESS": "stale" if entry["stale"] else "fresh",
        "LANE": report.get("lane"),
        "STAGE": report.get("stage"),
        "ASK": fields.shortened(ask, ASK_WIDTH),
        "TASK": report.get("task"),
    }


def _asks(entry: dict[str, Any]) -> Iterator[str]:
    for ask in entry["asks"]:
        yield f"\n{entry['address']} asks {ask['to']} to {ask['kind']}:"
        # The bar keeps an agent's words from passing for the command below them.
        yield from (f"  | {line}" for line in f"{ask['text']}\n{ask['detail'] or ''}".splitlines())
        yield from (f"  {number}. {' '.join(option.split())}" for number, option in enumerate(ask["options"], 1))
        reply = "--option N" if ask["options"] else "-- ANSWER"
        yield f"  meat-proxy answer {shlex.quote(entry['address'])} --ask-at {ask['raised_at']} {reply}"


def _foot(page: dict[str, Any]) -> list[str]:
    notes = []
    if any(entry["needs_update"] for entry in page["sessions"]):
        notes.append("* has had a prompt since its report")
    if page["next_after"]:
        notes.append(f"More follow (--after {page['next_after']})")
    if hidden := page["hidden"]:
        notes.append(f"{hidden} finished session{'s' * (hidden != 1)} hidden (--all to show)")
    return ["", *notes] if notes else []
