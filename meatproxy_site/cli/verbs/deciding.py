"""The human's standing decisions for a room."""

from argparse import ArgumentParser, Namespace

from meatproxy_site.cli import shell
from meatproxy_site.cli.output import as_json, show
from meatproxy_site.cli.parsers import JSON, ROOM, argument, verb


@verb(
    "meat-proxy pin No new dependencies.",
    argument("text", nargs="+", help="the decision, in one line; - reads stdin"),
    ROOM,
    JSON,
    parse=ArgumentParser.parse_intermixed_args,
)
def pin(options: Namespace) -> None:
    """Pin a standing decision to a room, as the human. Members get it now, on joining and after a compaction."""
    shell.refuse_in_an_agents_shell("pin")  # Before it waits for stdin.
    text = shell.text_of(" ".join(options.text))
    pinned = shell.call_as_human("pin", "decisions/pin", shell.room_of(options) | {"text": text})
    show(as_json(pinned) if options.json else f"Pinned in {pinned['room']} as {pinned['number']}: {pinned['text']}")


@verb("meat-proxy pins", ROOM, JSON)
def pins(options: Namespace) -> None:
    """List the decisions that you have pinned to a room, each with its number."""
    found = shell.call_as_human("pins", "decisions", shell.room_of(options))
    rows = [f"{each['number']}. {each['text']}" for each in found["decisions"]]
    show(as_json(found) if options.json else "\n".join(rows) or f"Nothing is pinned in {found['room']}.")


@verb("meat-proxy unpin 2", argument("number", type=int, help="the decision's number, from `pins`"), ROOM, JSON)
def unpin(options: Namespace) -> None:
    """Take a decision off a room, as the human. Its members are told."""
    gone = shell.call_as_human("unpin", "decisions/unpin", shell.room_of(options) | {"number": options.number})
    show(as_json(gone) if options.json else f"Unpinned from {gone['room']}: {gone['text']}")
