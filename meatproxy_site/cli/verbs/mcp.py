"""Offer the tools to an MCP client on stdin and stdout, starting the server if none runs.

The client runs this command. `meat-proxy config` prints the settings that make it do so.
"""

import os
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace

from meatproxy_site.cli import shell

EXAMPLE = "meat-proxy mcp --runtime gemini"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--runtime", type=runtime, default="", help="the first half of the handle (default: from the client's name)"
    )
    shell.add_room(parser, without="the repository that it is started in")


def runtime(written: str) -> str:
    from meatproxy_site.mcp.shim.identity import RUNTIME_LENGTH

    word = written.strip().lower()
    if word and not re.fullmatch(rf"[^\W_][\w.-]{{,{RUNTIME_LENGTH - 1}}}", word):
        raise ArgumentTypeError(f"use one word of up to {RUNTIME_LENGTH} letters, digits or hyphens, such as gemini")
    return word


def run(options: Namespace) -> None:
    import asyncio

    from meatproxy_site.mcp.shim.identity import Identity
    from meatproxy_site.mcp.shim.relay import Relay

    # An editor may start its servers anywhere, and name the project with --room.
    room = options.room.strip()
    [folder] = shell.absolute([room if os.path.isabs(room) or room.startswith("~") else "."])  # noqa: PTH117
    asyncio.run(Relay(Identity(options.runtime, folder), room).run())
