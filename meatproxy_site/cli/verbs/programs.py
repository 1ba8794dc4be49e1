"""What a client or the server starts."""

import os
import re
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress

from bridge.clients import registry
from meatproxy_site.cli import shell
from meatproxy_site.cli.parsers import argument, room_flag, verb
from rooms.home.config import config
from rooms.home.refused import Refused


def _client_name(written: str) -> str:
    from meatproxy_site.mcp.shim.identity import CLIENT_LENGTH

    word = written.strip().lower()
    if word and not re.fullmatch(rf"[^\W_][\w.-]{{,{CLIENT_LENGTH - 1}}}", word):
        raise ArgumentTypeError(f"use one word of up to {CLIENT_LENGTH} letters, digits or hyphens, such as gemini")
    return word


@verb(
    "meat-proxy mcp --runtime gemini",
    argument(
        "--runtime",
        type=_client_name,
        default="",
        help="the first half of the handle (default: from the client's name)",
    ),
    room_flag(without="the repository that it is started in"),
)
def mcp(options: Namespace) -> None:
    """Offer the tools to an MCP client on stdin and stdout, starting the server if none runs.

    The client runs this command. `meat-proxy config` prints the settings that make it do so.
    """
    import asyncio

    from bridge.hooks import program
    from meatproxy_site.mcp.shim.identity import Identity
    from meatproxy_site.mcp.shim.relay import Relay

    program.refresh()
    # An editor may start its servers anywhere, and name the project with --room.
    room = options.room.strip()
    [folder] = shell.absolute([room if os.path.isabs(room) or room.startswith("~") else "."])  # noqa: PTH117
    asyncio.run(Relay(Identity(options.runtime, folder), room).run())


def _unchecked(parser: ArgumentParser, words: list[str]) -> Namespace:
    """Bad arguments are passed over in silence: argparse would exit 2, which denies the edit."""
    if {"-h", "--help"} & set(words):
        parser.parse_args(["--help"])
    client = registry.CLIENTS.get(words[0]) if words else None
    return Namespace(words=words[: 2 if client and client.needs_event_named else 1])


@verb(
    "meat-proxy hook claude < payload.json",
    argument("client", choices=registry.CLIENTS),
    argument("event", nargs="?", help="the hook's event, for a client whose payloads do not name it"),
    parse=_unchecked,
)
def hook_(options: Namespace) -> int:
    """Answer a client's hook: payload on stdin, verdict on stdout. It always exits 0."""
    from bridge import hook

    with suppress(Refused):
        if config().server_url:
            from bridge import remote_hook

            return remote_hook.main(options.words)
        return hook.main(str(config().home), options.words, clients_variables=registry.hook_variables())
    return 0


@verb(
    "meat-proxy runwindows",
    argument("--exit-when-idle", action="store_true", help=SUPPRESS),  # How the server starts its own.
)
def runwindows(options: Namespace) -> None:
    """Open the windows for secrets and drafts on this screen.

    The server starts it by itself when a request needs it. Run it by hand to choose where the windows appear.
    """
    from secrets_gate.runwindows import runner

    if not options.exit_when_idle:
        shell.refuse_in_an_agents_shell("runwindows")
    runner.serve(by_hand=not options.exit_when_idle)
