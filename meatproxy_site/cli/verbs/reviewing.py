"""Reading what an agent or a task has changed."""

import os
import sys
from argparse import Namespace
from contextlib import suppress

from meatproxy_site.cli import shell
from meatproxy_site.cli.output import as_json, harmless, show
from meatproxy_site.cli.parsers import JSON, ROOM, argument, one_of, verb

# By how a line begins, as git colours them.
COLOURS = {"diff ": "1", "+++ ": "1", "--- ": "1", "@@": "36", "+": "32", "-": "31", "#": "33"}


@verb(
    "meat-proxy changes codex",
    argument("of", metavar="NAME|TASK", help="a name, name@room, or a task such as T3"),
    ROOM,
    one_of(argument("--stat", action="store_true", help="only list the files, with their counts"), JSON),
)
def changes(options: Namespace) -> None:
    """Print a unified diff of all that an agent or a task has changed since its base.

    That is its commits, its edits and its untracked files. When it is piped, `git apply` takes it.
    Binary, huge and oddly named files are only listed, in lines that begin with #.
    """
    is_for_a_person = sys.stdout.isatty() and not options.json
    asked = shell.given(options, "of", "room")
    answer = shell.request("changes", asked | {"to_apply": not is_for_a_person, "caller": shell.caller(asked)})
    warning = f"\n{answer['uncommitted']}" if answer.get("uncommitted") else ""
    if options.json:
        show(as_json(answer["data"]))
    elif options.stat:
        show("\n".join([*answer["rows"], answer["summary"]]) + warning)
    else:
        diff = answer["data"]["diff"]
        _write(_coloured(harmless(diff)) if is_for_a_person else diff)
        left_out = sum(bool(file["not_shown"]) for file in answer["data"]["files"])
        if is_for_a_person or left_out or warning or not diff:
            summary = answer["summary"] + f" {left_out:,} only listed." * bool(left_out)
            print(harmless(summary + warning), file=sys.stderr)


def _coloured(diff: str) -> str:
    if os.environ.get("NO_COLOR") or os.environ.get("TERM", "dumb") == "dumb":
        return diff
    return "\n".join(map(_coloured_line, diff.split("\n")))


def _coloured_line(line: str) -> str:
    colour = next((colour for start, colour in COLOURS.items() if line.startswith(start)), None)
    return f"\x1b[{colour}m{line}\x1b[m" if colour else line


def _write(text: str) -> None:
    """As bytes, because a patch's line ends are part of it."""
    with suppress(BrokenPipeError), open(sys.stdout.fileno(), "wb", closefd=False) as out:
        out.write(text.encode())
