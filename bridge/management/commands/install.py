from argparse import BooleanOptionalAction
from typing import Any

from django.core.management.base import CommandParser

from bridge.clients.registry import CLIENTS
from bridge.installing import steps
from bridge.installing.progress import Run
from rooms.core.verb import Verb
from rooms.needs.alerts import services


class Command(Verb):
    help = "Start the server at login, and wire your coding clients to it. Run it again after an upgrade."
    example = "meat-proxy install --dry-run"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--dry-run", action="store_true", help="show the diffs and change nothing")
        parser.add_argument("--no-service", action="store_true", help="leave starting the server to you")
        parser.add_argument(
            "--client", action="append", default=[], type=str.lower, choices=CLIENTS, help="wire only this client"
        )
        parser.add_argument(
            "--server", metavar="URL", help="use another machine's server; the token is read from a prompt or stdin"
        )
        parser.add_argument(
            "--dialogs",
            action=BooleanOptionalAction,
            help="show the clients' own questions as asks on the board; a later install keeps your choice",
        )
        parser.add_argument(
            "--waking",
            action=BooleanOptionalAction,
            help="change the settings without which some clients' idle chats cannot be woken; by default it asks",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        services.configured()  # Or a URL that cannot be used would be stored, and the server would not start.
        run = Run(self.stdout.write, dry=options["dry_run"])
        steps.install(
            run, options["client"], not options["no_service"], options["dialogs"], options["waking"], options["server"]
        )
