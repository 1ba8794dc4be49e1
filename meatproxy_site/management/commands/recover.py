import sqlite3
from typing import Any

from django import db
from django.apps import apps
from django.template.defaultfilters import pluralize
from filelock import FileLock, Timeout

from bridge.installing import services
from bridge.installing.server import own_server, running
from meatproxy_site.database import engines, recovery
from rooms.core.verb import Verb
from rooms.home import faults
from rooms.home.config import config
from rooms.home.refused import Refused
from rooms.home.starting import SQLITE_LOCK
from rooms.models import Message, Room
from rooms.storage import damage

# A login service starts a refusing server again and again, and each holds the lock for a moment.
LOCK_S = 10


class Command(Verb):
    help = "Rebuild a damaged database from all that can be read of it. The damaged file is kept."
    example = "meat-proxy recover"

    def handle(self, *args: Any, **options: Any) -> None:
        if config().database_url or config().server_url:
            raise Refused("this home keeps nothing in SQLite. Recover the shared server's database where it is.")
        file = engines.sqlite()["NAME"]
        if not file.exists():
            raise Refused(f"there is no {file}. Set MEATPROXY_HOME to the home that has it.")
        if not (found := damage.find(file)):
            self.stdout.write(f"{file} is sound, and was left as it is.")
            return
        self.stdout.write(f"{file} is damaged: {found}.")
        was_running = running.stop()
        try:
            with FileLock(config().home / SQLITE_LOCK, timeout=LOCK_S):
                self.report(recovery.recover(file))
        except Timeout:
            raise Refused("the server is still running. Stop it, and run this again.") from None
        except (db.Error, sqlite3.Error, OSError) as error:
            fault = faults.of_error(error)
            raise Refused(f"nothing was changed, because {fault.cause}. {fault.remedy}") from None
        manager = services.manager()
        service = manager if manager and manager.file().exists() and manager.is_enabled() else None
        if was_running or service:
            own_server.restart(service)
        self.stdout.write("The server is running again." if was_running or service else "`meat-proxy serve` can start.")

    def report(self, outcome: recovery.Outcome) -> None:
        rooms, messages = (outcome.rows[model._meta.db_table] for model in (Room, Message))
        if outcome.copy:
            self.stdout.write(f"It held nothing that could be read, so the older copy {outcome.copy.name} was used.")
        self.stdout.write(f"Recovered {messages:,} message{pluralize(messages)} in {rooms:,} room{pluralize(rooms)}.")
        plurals = {model._meta.db_table: model._meta.verbose_name_plural for model in apps.get_models()}
        if lost := sorted(str(plurals.get(table, table)) for table in outcome.incomplete):
            self.stdout.write(f"Some of these may be lost: {', '.join(lost)}.")
        if outcome.nameless_rooms:
            self.stdout.write(
                f"These rooms lost their labels, and were given new ones: {', '.join(outcome.nameless_rooms)}."
            )
        self.stdout.write(f"The damaged file is kept as {outcome.kept_as}.")
