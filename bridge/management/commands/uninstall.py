from typing import Any

from django.core.management.base import CommandParser

from bridge.clients.registry import CLIENTS
from bridge.installing import steps
from bridge.installing.progress import Run
from rooms.core.verb import Verb


class Command(Verb):
    help = "Stop the server and take out all that `install` added. The history stays."
    example = "meat-proxy uninstall"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--dry-run", action="store_true", help="show the diffs and change nothing")
        parser.add_argument(
            "--client",
            action="append",
            default=[],
            type=str.lower,
            choices=CLIENTS,
            help="unwire only this client, and leave the server running",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        steps.uninstall(Run(self.stdout.write, dry=options["dry_run"]), options["client"])
