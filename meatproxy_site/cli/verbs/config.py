"""Print the settings that connect an MCP client to Meat Proxy.

For Claude Code and Codex, `meat-proxy install` does this for you, and adds the hooks as well.
"""

import sys
from argparse import ArgumentParser, Namespace

from meatproxy_site.mcp.shim import snippets

EXAMPLE = "meat-proxy config gemini"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "client", nargs="?", type=str.lower, choices=snippets.CLIENTS, default=snippets.GENERIC, help="default: generic"
    )
    parser.add_argument("--http", action="store_true", help="connect over HTTP, with the token, instead of stdio")


def run(options: Namespace) -> None:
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
