"""Trying Meat Proxy, and connecting things to it."""

import sys
import webbrowser
from argparse import Namespace
from pathlib import Path

from bridge.clients.registry import in_a_chat
from meatproxy_site.cli import shell
from meatproxy_site.cli.parsers import argument, one_of, verb
from meatproxy_site.mcp.shim import snippets
from rooms.home.config import config
from rooms.home.refused import Refused
from secrets_gate.programs import commit_hook

# Time to read a line before the next one comes.
PACE_S = 2.0
SLOWEST_S = 60


@verb(
    "meat-proxy demo",
    argument("--print", action="store_true", help="only print the board's link, and open no browser"),
    argument(
        "--pace", type=float, default=PACE_S, metavar="SECONDS", help="the pause between steps (default: %(default)g)"
    ),
)
def demo(options: Namespace) -> None:
    """Watch a scripted team of agents on the board. No agent or account is needed.

    It runs on a throw-away home, repository and port, which Ctrl+C removes.
    """
    import asyncio

    from meatproxy_site.demo import playing

    if not 0 <= options.pace <= SLOWEST_S:
        raise Refused(f"--pace must be from 0 to {SLOWEST_S} seconds, not {options.pace:g}.")
    asyncio.run(playing.run(options.pace, open_browser=not options.print))


@verb("meat-proxy open --print", argument("--print", action="store_true", help="print the link instead of opening it"))
def open_(options: Namespace) -> None:
    """Sign your browser in to the board and the admin, with a link that works once."""
    link = config().server_url or shell.call_as_human("open", "sign-in-link")
    if options.print:
        print(link)
    elif webbrowser.open(link):
        print("Opened the board in your browser.")
    else:
        print(f"No browser could be started. Open this link within ten minutes:\n{link}")


@verb(
    "meat-proxy config gemini",
    argument(
        "client", nargs="?", type=str.lower, choices=snippets.CLIENTS, default=snippets.GENERIC, help="default: generic"
    ),
    argument("--http", action="store_true", help="connect over HTTP, with the token, instead of stdio"),
)
def config_(options: Namespace) -> None:
    """Print the settings that connect an MCP client to Meat Proxy.

    For the clients that it knows, `meat-proxy install` does this for you, and adds the hooks as well.
    """
    print(snippets.snippet(options.client, http=options.http), flush=True)
    # Only the snippet is on stdout, so that it can be piped.
    notes = [f"Merge this into {snippets.CLIENTS[options.client].file}, then restart the client."]
    if options.http:
        notes.append("The server must be running.")
        if not snippets.CLIENTS[options.client].headers_command_key:
            notes.append("It holds your token: keep it private and out of git.")
    if options.client == snippets.GENERIC:
        notes.append(f"For one client's own format, name it: {', '.join(list(snippets.CLIENTS)[:-1])}.")
    print("", *notes, sep="\n", file=sys.stderr)


@verb(
    "meat-proxy review ~/code/ember",
    one_of(
        argument("repository", nargs="?", type=Path, help="default: the one you are in"),
        argument("--global", dest="everywhere", action="store_true", help="for all your repositories"),
    ),
    argument("--remove", action="store_true", help="remove the hook and put back what was there"),
)
def review(options: Namespace) -> None:
    """Review your agents' commit messages: install a commit-msg hook that opens each in your editor.

    Hooks that are already there keep running, and your own commits are left alone.
    """
    repository = None if options.everywhere else options.repository or Path()
    if options.remove:
        hook = commit_hook.remove(repository)
        print(f"Removed {hook}." if hook else "The hook was not installed there.")
        return
    print(f"Installed {commit_hook.install(repository, in_a_chat())}.")
    if options.everywhere and not commit_hook.takes_configured_hooks():
        print("Before git 2.54, a repository that sets its own core.hooksPath, as husky does, will not run it.")
