from pathlib import Path
from typing import Any

from django import db
from django.core.management.base import CommandParser
from django.template.defaultfilters import pluralize

from meatproxy_site.database import engines, upgrades
from rooms.core.verb import Verb
from rooms.home.config import config
from rooms.home.refused import Refused
from rooms.members import directory
from rooms.storage import damage
from rooms.transcripts import compaction


class Command(Verb):
    help = "Move old messages out of the database, into a JSONL file in the home. Unread mail stays."
    example = "meat-proxy compact --before 30d --room ember --dry-run"

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--before", required=True, metavar="AGE", help="an age (12h, 30d, 8w) or a date")
        parser.add_argument("--room", help="a room's name or its repository's path (default: every room)")
        parser.add_argument("--dry-run", action="store_true", help="only count")

    def handle(self, *args: Any, before: str, room: str | None, dry_run: bool, **options: Any) -> None:
        cutoff = compaction.cutoff_of(before)
        if not config().database_url:
            damage.refuse_if_found(engines.sqlite()["NAME"])
        try:
            upgrades.refuse_if_newer()
            known_room = None if room is None else directory.existing(room, str(Path.cwd()))
            moved, spared, file, tasks = (compaction.preview if dry_run else compaction.compact)(cutoff, known_room)
        except db.Error as error:
            raise Refused(
                f"the database of {config().home} cannot be used ({error}). No message was lost. "
                "If this home is new or was just upgraded, run `meat-proxy serve` first."
            ) from None
        and_tasks = f" and {tasks:,} finished task{pluralize(tasks)}" if tasks else ""
        which = f"{moved:,} message{pluralize(moved)}{and_tasks} from before {cutoff:%Y-%m-%d %H:%M} UTC"
        self.stdout.write(f"Would move {which}." if dry_run else f"Moved {which}{f' to {file}' if file else '.'}")
        if spared:
            self.stdout.write(f"{spared:,} unread {pluralize(spared, 'message stays,messages stay')}.")
