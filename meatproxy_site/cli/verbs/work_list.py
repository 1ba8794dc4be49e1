"""Reports and asks: agents write them, and the human reads and answers them."""

import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from meatproxy_site.cli import shell
from meatproxy_site.cli.output import as_json, show, table
from meatproxy_site.cli.parsers import JSON, ME, ROOM, Argument, argument, one_of, room_flag, verb
from rooms.home.refused import Refused
from rooms.work import fields

STATUSES = "working, waiting, blocked, idle or done"
FILTERS = (
    argument("--runtime", help="only this client, such as claude or codex"),
    argument("--status", help=f"only those that report {STATUSES}, or are unreported"),
    argument("--fresh", action="store_true", help="only those heard from within five minutes"),
    argument("--all", action="store_true", help="also those that finished over six hours ago"),
    argument("--after", type=int, metavar="N", help="the next page: N is the last one's next_after"),
)
WHICH_ASK = (
    argument("session", help="the need's number; with --ask-at, who asked: NAME, NAME@ROOM or the id of its chat"),
    argument("--ask-at", metavar="TIME", help="the ask's raised_at, from `sessions`"),
)
LABELS = {
    "repository": "the repository that the work is in",
    "branch": "the branch that the work is on",
    "ticket": "only the key, such as ENG-12 or repo#7",
    "lane": "the stream of work, such as api",
    "stage": "how far it is, such as REVIEW",
    "role": "main, lead or worker",
}
# These columns appear only when some entry fills them.
OPTIONAL_COLUMNS = ("TROUBLE", "RUNNING", "LANE", "STAGE", "ASK")
# Each ask is shown whole under the table.
ASK_WIDTH = 24


def _filters(options: Namespace) -> dict[str, Any]:
    return shell.given(options, "runtime", "status", "fresh", "all", "after")


def _ask_flags(prefix: str = "") -> list[Argument]:
    """All of an ask but its text."""
    preset = "a preset answer; give 2 to 4, the recommended one first"
    return [
        argument(f"--{prefix}to", dest="to", metavar="PERSON", help="whom the ask is for"),
        argument(f"--{prefix}kind", dest="kind", help="decide (the default), act or approve"),
        argument(f"--{prefix}option", dest="options", action="append", metavar="TEXT", help=preset),
    ]


def _ask_in(options: Namespace) -> dict[str, Any]:
    return {name: value for name in ("to", "kind", "options") if (value := getattr(options, name)) is not None}


@verb("meat-proxy who --status blocked", ROOM, *FILTERS, JSON)
def who(options: Namespace) -> None:
    """List the agents in this repository's room, with what each reports."""
    shell.run("who", options, **_filters(options))


@verb(
    "meat-proxy report --me codex --task 'Add the rate limiter' --status working --ticket ENG-12",
    ME,
    ROOM,
    JSON,
    argument("--task", required=True, help="what you are working on, in one line; - reads stdin"),
    argument("--status", required=True, help=STATUSES),
    argument("--detail", default="", help="more about it; - reads stdin"),
    *(argument(f"--{name}", help=meaning) for name, meaning in LABELS.items()),
    argument("--ask-text", metavar="TEXT", help="what you need from a person; - reads stdin"),
    *_ask_flags("ask-"),
)
def report(options: Namespace) -> None:
    """Replace your report in the work list. Your ask stays, unless you give a new one."""
    written = (options.task, options.detail, options.ask_text or "")
    if written.count("-") > 1:
        raise Refused("only one of --task, --detail and --ask-text can read stdin. Write the others out.")
    task, detail, text = map(shell.text_of, written)
    if (ask := _ask_in(options)) and not text.strip():
        raise Refused("the ask has no text. Add --ask-text, or leave out the other --ask flags.")
    raised = None if options.ask_text is None else {"text": text, **ask}
    labels = {name: getattr(options, name) for name in ("status", *LABELS)}
    shell.run("session_update", options, task=task, detail=detail, ask=raised, **labels)


@verb(
    "meat-proxy ask --me codex --text 'Merge order?' --option 'api first' --option 'mobile first'",
    ME,
    ROOM,
    JSON,
    one_of(
        argument("--text", help="what you need; - reads stdin"),
        argument("--clear", action="store_true", help="withdraw your ask"),
        required=True,
    ),
    *_ask_flags(),
)
def ask(options: Namespace) -> None:
    """Ask the human for something on their board, or clear your ask. The rest of your report stays."""
    text = "" if options.clear else shell.text_of(options.text)
    if not (options.clear or text.strip()):
        raise Refused("the ask is empty. Give it some text, or use --clear to withdraw yours.")
    shell.run("session_ask", options, text=text, **_ask_in(options))


@verb(
    "meat-proxy sessions --table",
    room_flag(None, "every room"),
    *FILTERS,
    one_of(
        argument("--table", action="store_true", help="print a table, and how to answer each ask"),
        argument("--json", action="store_true", help="print JSON (the default)"),
    ),
)
def sessions(options: Namespace) -> None:
    """Print the work list of every room, as JSON or as a table."""
    page = shell.call("who", {"room": options.room, **_filters(options)})["data"]
    if not options.table:
        show(as_json(page))
        return
    entries = page["sessions"]
    rows = table([_session_row(entry) for entry in entries], OPTIONAL_COLUMNS) if entries else ["Nobody to show."]
    show("\n".join([*rows, *(line for entry in entries for line in _ask_lines(entry)), *_footnotes(page)]))


def _session_row(entry: dict[str, Any]) -> dict[str, str | None]:
    report = entry["report"] or {}
    ask = entry["asks"][0]["text"] if entry["asks"] else ""
    return {
        "SESSION": entry["address"],
        "RUNTIME": entry["runtime"],
        "OBSERVED": f"ended ({entry['ended']['why']})" if entry["ended"] else entry["state"],
        "TROUBLE": (entry.get("trouble") or {}).get("kind"),
        "RUNNING": (entry.get("tool") or {}).get("name"),
        "STATUS": entry["status"] + "*" * entry["needs_update"],
        "CONTACT": f"{entry['contact']} ago",
        "FRESHNESS": "" if entry["ended"] else "stale" if entry["stale"] else "fresh",
        "LANE": report.get("lane"),
        "STAGE": report.get("stage"),
        "ASK": fields.shortened(ask, ASK_WIDTH),
        "TASK": report.get("task"),
    }


def _ask_lines(entry: dict[str, Any]) -> Iterator[str]:
    for ask in entry["asks"]:
        yield f"\n{entry['address']} asks {ask['to']} to {ask['kind']}:"
        # The bar keeps an agent's words from passing for the command below them.
        yield from (f"  | {line}" for line in f"{ask['text']}\n{ask['detail'] or ''}".splitlines())
        yield from (f"  {number}. {' '.join(option.split())}" for number, option in enumerate(ask["options"], 1))
        reply = "--option N" if ask["options"] else "-- ANSWER"
        yield f"  meat-proxy answer {shlex.quote(entry['address'])} --ask-at {ask['raised_at']} {reply}"


def _footnotes(page: dict[str, Any]) -> list[str]:
    notes = []
    if any(entry["needs_update"] for entry in page["sessions"]):
        notes.append("* has had a prompt since its report")
    if page["next_after"]:
        notes.append(f"More follow (--after {page['next_after']})")
    if hidden := page["hidden"]:
        notes.append(f"{hidden} finished session{'s' * (hidden != 1)} hidden (--all to show)")
    return ["", *notes] if notes else []


def _parse_which(parser: ArgumentParser, arguments: list[str]) -> Namespace:
    options = parser.parse_intermixed_args(arguments)  # Or a flag after the session would end the answer.
    digits = options.session.strip().removeprefix("#")
    options.number = int(digits) if options.ask_at is None and digits.isdecimal() and len(digits) < 19 else None
    if options.ask_at is None and options.number is None:
        parser.error("give the need's number from `meat-proxy needs`, or who asked and --ask-at")
    return options


@verb(
    "meat-proxy answer 7 1",
    *WHICH_ASK,
    argument("answer", nargs="*", help="your words, or after a need's number, that of an option; - reads stdin"),
    argument("--option", type=int, metavar="N", help="choose the ask's Nth option instead"),
    JSON,
    parse=_parse_which,
)
def answer(options: Namespace) -> None:
    """Answer an ask or another need, as the human. `meat-proxy needs` prints the command for each."""
    shell.refuse_in_an_agents_shell("answer")  # Before it waits for stdin.
    if options.answer and options.option is not None:
        raise Refused("you gave both --option and an answer in words. Give one.")
    which = {"session": options.session, "ask_at": options.ask_at}
    text = shell.text_of(" ".join(options.answer))
    if options.number is not None:
        _handle("answer", options, text=text, option=options.option)
        return
    outcome = shell.call_as_human("answer", "asks/answer", which | {"text": text, "option": options.option})
    show(as_json(outcome) if options.json else f"Answered {outcome['name']}: {outcome['answer']}")


@verb("meat-proxy dismiss 7", *WHICH_ASK, JSON, parse=_parse_which)
def dismiss(options: Namespace) -> None:
    """Take a need off the list, as the human. An ask gets no answer, and a request for a secret is denied."""
    if options.number is not None:
        _handle("dismiss", options)
        return
    outcome = shell.call_as_human("dismiss", "asks/dismiss", {"session": options.session, "ask_at": options.ask_at})
    show(as_json(outcome) if options.json else f"Dismissed {outcome['name']}'s ask.")


def _handle(name: str, options: Namespace, **arguments: Any) -> None:
    handled = shell.call_as_human(name, f"needs/{name}", {"number": options.number, **arguments})
    show(as_json(handled) if options.json else handled["outcome"])
