"""Print the work list of every room, as JSON or as a table."""

import shlex
import unicodedata
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from meatproxy_site.cli import shell, work_list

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
    table = _table([_cells(entry) for entry in entries]) if entries else ["Nobody to show."]
    shell.show("\n".join([*table, *(line for entry in entries for line in _asks(entry)), *_foot(page)]))


def _cells(entry: dict[str, Any]) -> dict[str, str]:
    report = entry["report"] or {}
    ask = " ".join(entry["asks"][0]["text"].split()) if entry["asks"] else ""
    cells = {
        "SESSION": entry["address"],
        "RUNTIME": entry["runtime"],
        "OBSERVED": entry["state"],
        "STATUS": entry["status"] + "*" * entry["needs_update"],
        "CONTACT": f"{entry['contact']} ago",
        "FRESHNESS": "stale" if entry["stale"] else "fresh",
        "LANE": report.get("lane"),
        "STAGE": report.get("stage"),
        "ASK": ask if len(ask) <= ASK_WIDTH else f"{ask[: ASK_WIDTH - 1]}…",
        "TASK": report.get("task"),
    }
    return {title: shell.harmless(cell or "") for title, cell in cells.items()}


def _table(rows: list[dict[str, str]]) -> Iterator[str]:
    titles = [title for title in rows[0] if title not in OPTIONAL or any(row[title] for row in rows)]
    grid = [titles, *([row[title] or "-" for title in titles] for row in rows)]
    widths = [max(map(_width, column)) for column in zip(*grid, strict=True)]
    for cells in grid:
        yield "  ".join(cell + " " * (width - _width(cell)) for cell, width in zip(cells, widths, strict=True)).rstrip()


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text if not unicodedata.combining(c))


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
