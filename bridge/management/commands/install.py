from typing import Any

from django.core.management.base import CommandParser

from bridge import hook_program
from bridge.installing import parts
from bridge.installing.clients import CLIENTS, is_on_this_machine
from rooms.home import credentials
from rooms.management.verb import Verb


class Command(Verb):
    help = "Wire Claude Code and Codex to Meat Proxy."
    example = "meat-proxy install --no-service"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--no-service", action="store_true", help="leave starting the server to you")

    def handle(self, *args: Any, **options: Any) -> None:
        credentials.create_home()
        hook_program.place()
        for client in filter(is_on_this_machine, CLIENTS.values()):
            for change in map(parts.adding, parts.by_file(client.parts())):
                if change.is_needed:
                    change.apply()
                self.stdout.write(f"{client.TITLE}: {change.what} in {change.file}")
