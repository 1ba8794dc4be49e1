"""Tasks, for agents in a shell and for the human."""

import os
from argparse import Namespace
from typing import Any

from bridge.clients.shells import is_an_agents_shell
from meatproxy_site.cli import shell
from meatproxy_site.cli.output import as_json, show
from meatproxy_site.cli.parsers import JSON, ME, ROOM, argument, verb
from rooms.home.refused import Refused

ACTIONS = ("add", "take", "note", "submit", "return", "accept", "assign", "drop", "cancel")
ONLY_FOR_ADD = ("brief", "paths", "after")


@verb(
    "meat-proxy tasks --all",
    argument("task", nargs="?", metavar="TASK", help="show this one whole, such as T3"),
    argument("--all", action="store_true", help="also those that are done or cancelled"),
    ME,
    ROOM,
    JSON,
)
def tasks(options: Namespace) -> None:
    """List a room's tasks and what their owners are doing, or show one whole."""
    asked = shell.given(options, "me", "room", "task", "all")
    pages = [shell.call("tasks", asked)]
    while before := pages[-1]["data"].pop("next_before", None):
        pages.append(shell.call("tasks", asked | {"before": before}))
    if options.json and not options.task:
        found = [each for page in pages for each in page["data"]["tasks"]]
        show(as_json({"tasks": sorted(found, key=lambda each: int(each["id"][1:]))}))
    elif options.json:
        show(as_json(pages[0]["data"]))
    else:  # All but the oldest page end in a line on how to get the next.
        show("\n".join([pages[-1]["text"], *(page["text"].rpartition("\n")[0] for page in reversed(pages[:-1]))]))


@verb(
    "meat-proxy task add 'Add the limiter' --to codex --paths src/limits.py --brief 'At most 5 a second.'",
    argument("action", type=str.lower, choices=ACTIONS, metavar="ACTION", help=", ".join(ACTIONS)),
    argument("subject", metavar="TITLE|TASK", help="for add, the title. Otherwise the task, such as T3"),
    argument("--to", default="", metavar="NAME", help="its owner, or for submit another reviewer or human"),
    argument("--note", default="", metavar="TEXT", help="progress, or what has to change. - reads stdin"),
    argument("--brief", default="", metavar="TEXT", help="what is to be done, standing alone. - reads stdin"),
    argument("--paths", nargs="+", action="extend", default=[], metavar="PATH", help="what taking it claims"),
    argument("--after", nargs="+", action="extend", default=[], metavar="TASK", help="what must be done first"),
    ME,
    ROOM,
    JSON,
)
def task(options: Namespace) -> None:
    """Add a task, or act on one: the tools task_add and task_update.

    Its owner takes it, notes progress, and submits or drops it. Its lead, or the human, returns, accepts, assigns or
    cancels it. In your own terminal, without --me, you act as the human.
    """
    is_new = options.action == "add"
    if misplaced := [name for name in (("note",) if is_new else ONLY_FOR_ADD) if getattr(options, name)]:
        raise Refused(f"--{misplaced[0]} does not go with {options.action}. See `meat-proxy task --help`.")
    arguments = _to_add(options) if is_new else _to_update(options)
    if options.me or is_an_agents_shell(os.environ):
        shell.run("task_add" if is_new else "task_update", options, **arguments)
        return
    if options.action in ("take", "submit"):
        raise Refused(f"only an agent can {options.action} a task. Give its name with --me.")
    route = "tasks/add" if is_new else "tasks/update"
    answer = shell.call_as_human("task", route, shell.room_of(options) | arguments)
    show(as_json(answer["data"]) if options.json else answer["text"] + _how_to_merge(answer.get("merge")))


def _how_to_merge(commands: list[str] | None) -> str:
    return " Nothing is merged until you run:\n" + " &&\n".join(commands) if commands else ""


def _to_add(options: Namespace) -> dict[str, Any]:
    after = [each for written in options.after for each in written.replace(",", " ").split()]
    texts = {"title": options.subject, "brief": shell.text_of(options.brief), "to": options.to}
    return texts | {"paths": shell.absolute(options.paths), "after": after}


def _to_update(options: Namespace) -> dict[str, Any]:
    return {"task": options.subject, "action": options.action, "note": shell.text_of(options.note), "to": options.to}
