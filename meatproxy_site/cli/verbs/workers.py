"""Launching a worker, taking over its terminal, and closing it."""

import os
import shlex
import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from bridge.clients.registry import CLIENTS
from bridge.clients.shared.programs import find_tmux
from meatproxy_site.cli import shell
from meatproxy_site.cli.output import as_json, harmless, show
from meatproxy_site.cli.parsers import JSON, ROOM, argument, one_of, verb
from rooms.home import limits
from rooms.home.refused import Refused

# A client's start takes a few seconds. After this the verb returns, and the server goes on watching.
WATCH_S = 15
WHO = argument("who", metavar="NAME", help="a worker's name, or name@room")


def _with_any_prompt(parser: ArgumentParser, arguments: list[str]) -> Namespace:
    """argparse would take a prompt that starts with `-` for a flag, and drops one that is `--`."""
    if "--prompt" not in arguments[:-1]:
        return parser.parse_args(arguments)
    at = arguments.index("--prompt")
    options = parser.parse_args([*arguments[:at], "--prompt=given", *arguments[at + 2 :]])
    options.prompt = arguments[at + 1]
    return options


@verb(
    'meat-proxy launch tests --client codex --prompt "Add tests for the parser"',
    argument("name", metavar="NAME", help="its name in the room. The name of a closed worker resumes that one"),
    argument("--client", required=True, help=f"the program to start: {', '.join(CLIENTS)}"),
    one_of(
        argument("--prompt", default="", metavar="TEXT", help="its first prompt"),
        argument("--task", default="", metavar="N", help="a task to assign to it, such as 3 or T3"),
    ),
    argument("--model", default="", metavar="M", help="as the client names it (default: your own setting)"),
    argument("--base", default="", metavar="REF", help="where its branch begins (default: the current commit)"),
    argument("--here", action="store_true", help="work in this checkout, with no worktree of its own"),
    JSON,
    parse=_with_any_prompt,
)
def launch(options: Namespace) -> None:
    """Start a worker: a client in tmux, with a worktree and a branch of its own, as a member of this room."""
    shell.refuse_in_an_agents_shell("launch")
    find_tmux(os.environ)  # For `attach`. The server looks for its own.
    wish = shell.given(options, "name", "client", "prompt", "task", "model", "base", "here")
    environment = {name: value for name, value in os.environ.items() if limits.storable(name + value) == name + value}
    here = {"cwd": shell.caller({})["cwd"], "environment": environment}
    worker = shell.call_as_human("launch", "workers/launch", wish | here)
    while worker["state"] not in ("running", "closed") and not worker["held_up"]:
        before, worker = worker["state"], _watch("launch", worker)
        if before == worker["state"] == "starting":
            break
        if before != worker["state"] == "setting up":
            print(harmless(f"Running the set-up command. To watch it: {_attach(worker)}"), file=sys.stderr)
    if worker["state"] == "closed":
        kept = worker["outcome"] if worker["branch"] else ""
        why = worker["failure"] or "it was closed meanwhile."
        raise Refused(harmless(f"{worker['name']} did not start: {why}\n{kept}".strip()))
    show(as_json(worker) if options.json else _launched(worker))


@verb("meat-proxy attach tests", WHO, ROOM)
def attach(options: Namespace) -> None:
    """Take over a worker's terminal. Ctrl+B and then D leaves it running."""
    found = shell.call_as_human("attach", "workers/terminal", {"who": options.who} | shell.room_of(options))
    if not (sys.stdin and sys.stdin.isatty()):
        raise Refused("`meat-proxy attach` needs a terminal. Run it in one.")
    tmux, target = [find_tmux(os.environ), "-S", found["socket"]], ["-t", f"={found['session']}"]
    if os.environ.get("TMUX", "").rsplit(",", 2)[0] == found["socket"]:
        os.execv(tmux[0], [*tmux, "switch-client", *target])
    os.environ.pop("TMUX", None)  # Or it would refuse to run inside the person's own tmux.
    os.execv(tmux[0], [*tmux, "attach-session", *target])


def close(options: Namespace) -> None:
    """For `retire --close`."""
    if not options.who.strip():
        raise Refused("name the worker to close, as in `meat-proxy retire tests --close`.")
    worker = shell.call_as_human("retire --close", "workers/close", {"who": options.who} | shell.room_of(options))
    while worker["state"] == "closing":
        worker = _watch("retire --close", worker)
    answer = {"retired": [worker["address"]], "kept": worker["checkout"] if worker["branch"] else None}
    text = f"Closed {worker['address']}. {worker['outcome'] or ''}".strip()
    again = "\nLaunch it again to resume there, or close it again once its work is merged." if worker["branch"] else ""
    show(as_json(answer | {"detail": worker["outcome"]}) if options.json else text + again)


def _watch(verb: str, worker: dict[str, Any]) -> Any:
    return shell.call_as_human(
        verb, "workers/watch", {"id": worker["id"], "state": worker["state"], "timeout": WATCH_S}
    )


def _launched(worker: dict[str, Any]) -> str:
    name, branch = worker["name"], f", on the branch {worker['branch']}" if worker["branch"] else ""
    lines = [f"{'Resumed' if worker['resumed'] else 'Launched'} {name} in {worker['checkout']}{branch}."]
    if worker["state"] != "running":
        lines.append(f"{name} {worker['held_up'] or 'is still starting.'}")
    return "\n".join([*lines, f"Take over with: {_attach(worker)}"])


def _attach(worker: dict[str, Any]) -> str:
    return f"meat-proxy attach {shlex.quote(worker['name'])}"
