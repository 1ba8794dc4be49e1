"""The human's verbs: all that it takes to run a team from a terminal."""

import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from meatproxy_site.cli import layouts, screen, shell
from meatproxy_site.cli.output import as_json, show
from meatproxy_site.cli.parsers import JSON, ROOM, Argument, argument, one_of, room_flag, verb
from rooms.home.client import Unreachable

# How soon `watch` tries a server that has gone away.
RETRY_S = 1


def _whom(doing: str) -> Argument:
    return one_of(
        argument("name", nargs="?", help=f"the agent to {doing}: NAME or NAME@ROOM (default: the whole room)"),
        argument("--all", action="store_true", help=f"{doing} everything, in every room"),
    )


def _act(name: str, options: Namespace, /, **arguments: Any) -> None:
    answer = shell.call_as_human(name, name, shell.room_of(options) | arguments)
    show(as_json(answer) if options.json else answer["outcome"])


@verb(
    "meat-proxy needs",
    one_of(
        room_flag(None, "this repository, or if it has no room, every room"),
        argument("--all", action="store_true", help="those of every room"),
    ),
    JSON,
)
def needs(options: Namespace) -> None:
    """List what needs you, the longest-waiting first, each with the command that handles it."""
    found = shell.read_for_human("needs", "needs", {} if options.all else shell.room_of(options))
    if options.json:
        show(as_json(found))
        return
    with suppress(BrokenPipeError):
        screen.show(layouts.needs(found["needs"], found["room"], found["elsewhere"]))


@verb(
    "meat-proxy say --to codex 'Leave the schema alone.'",
    argument("text", nargs="+", help="your words; - reads stdin"),
    argument("--to", default="", metavar="NAME", help="a name or name@room (default: everyone in the room)"),
    ROOM,
    JSON,
    parse=ArgumentParser.parse_intermixed_args,
)
def say(options: Namespace) -> None:
    """Write to the agents, as the human. It wakes them and starts a fresh count of turns."""
    shell.refuse_in_an_agents_shell("say")  # Before it waits for stdin.
    _act("say", options, to=options.to, text=shell.text_of(" ".join(options.text)))


@verb("meat-proxy continue", ROOM, JSON)
def continue_(options: Namespace) -> None:
    """Let the agents go on after their turn cap, as the board's Keep going does."""
    _act("continue", options)


@verb(
    "meat-proxy pause codex --reason 'Wrong branch'",
    _whom("pause"),
    argument("--reason", default="", metavar="TEXT", help="why, which they are told"),
    ROOM,
    JSON,
)
def pause(options: Namespace) -> None:
    """Stop an agent, a room or everything at the next tool call, until you resume."""
    _act("pause", options, name=options.name, everything=options.all, reason=options.reason)


@verb(
    "meat-proxy resume codex --say 'Use main.'",
    _whom("resume"),
    argument("--say", default="", metavar="TEXT", help="a message for them to go on with"),
    ROOM,
    JSON,
)
def resume(options: Namespace) -> None:
    """Lift a pause, and wake those whom it stopped."""
    _act("resume", options, name=options.name, everything=options.all, text=options.say)


@verb(
    "meat-proxy free src/api.py",
    argument("paths", nargs="+", metavar="PATH", help="a file, a folder, or a name such as port:8000"),
    ROOM,
    JSON,
)
def free(options: Namespace) -> None:
    """Free the claims on or under these paths, whoever holds them. The holders are told."""
    _act("free", options, paths=shell.absolute(options.paths))


@verb("meat-proxy watch", ROOM, argument("--json", action="store_true", help="print each message as a line of JSON"))
def watch(options: Namespace) -> None:
    """Follow a room live: its messages, and what needs you there. Ctrl+C ends it."""
    with suppress(BrokenPipeError):
        for messages, new_needs in _news(shell.room_of(options)):
            if options.json:
                screen.show([as_json(message)] for message in messages)
                continue
            screen.show(line for message in messages for line in layouts.message(message))
            screen.show(line for need in new_needs for line in [[], *layouts.need(need)])
            screen.show([[]] if new_needs else [])


def _news(room: dict[str, str]) -> Iterator[tuple[list[dict[str, Any]], list[dict[str, Any]]]]:
    """The cursor is kept here, so a restart of the server neither repeats nor skips a message."""
    seen = shell.read_for_human("watch", "follow", room)
    _remark(f"Watching #{seen['room']}. Ctrl+C ends it.")
    after, shown = 0, set[int]()
    while True:
        yield seen["messages"], [need for need in seen["needs"] if need["number"] not in shown]
        after = max([after, *(message["id"] for message in seen["messages"])])
        shown.update(known := [need["number"] for need in seen["needs"]])
        seen = _patiently({"room": seen["room"], "cwd": "", "after": after, "known": known})


def _patiently(asked: dict[str, Any]) -> Any:
    is_away = False
    while True:
        try:
            return shell.read_for_human("watch", "follow", asked)
        except Unreachable:
            if not is_away:
                _remark("The server went away. Nothing is missed: this goes on once it is back.")
            is_away = True
            time.sleep(RETRY_S)


def _remark(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
