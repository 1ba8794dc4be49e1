"""Moving a home from SQLite to PostgreSQL: all of it or none."""

from itertools import islice

from django.apps import apps
from django.contrib.auth.models import Permission
from django.contrib.contenttypes.models import ContentType
from django.db import DataError, connection, connections
from django.db.models import Model
from filelock import FileLock, Timeout

from bridge.installing import choices
from bridge.installing.settings_files import parts
from meatproxy_site.database import engines, upgrades
from rooms.core.database import write
from rooms.home.config import config
from rooms.home.refused import Refused
from rooms.home.starting import SQLITE_LOCK
from rooms.storage import damage

# Bounds the memory: a message is at most 32 KiB.
BATCH = 1_000
# Migrating fills these with rows whose ids differ from the source's.
SEEDED = (Permission, ContentType)


def to_postgresql() -> dict[str, int]:
    """Returns the number of rows in each table."""
    file = engines.sqlite()["NAME"]
    if not config().database_url:
        raise Refused("there is nowhere to move to. Set MEATPROXY_DATABASE_URL to an empty PostgreSQL database.")
    if not file.exists():
        raise Refused(f"there is no {file} to move. Set MEATPROXY_HOME to the home that has it.")
    damage.refuse_if_found(file)
    # Or the next server that a client or the login service starts would go back to the SQLite file.
    settings = parts.adding([choices.settings_part()])
    settings.refuse_if_read_only()
    try:
        with FileLock(config().home / SQLITE_LOCK, blocking=False):
            upgrades.migrate(engines.FORMER)
            upgrades.migrate()
            rows = _copy(apps.get_models(include_auto_created=True))
            settings.apply()
            return rows
    except Timeout:
        raise Refused(
            "the server is running, and what it writes would be left behind. Stop it, as `meat-proxy uninstall` does."
        ) from None


def _copy(models: list[type[Model]]) -> dict[str, int]:
    last_ids = _last_ids()
    with write(), connection.cursor() as cursor:
        if used := next((model for model in models if model not in SEEDED and model._base_manager.exists()), None):
            raise Refused(f"PostgreSQL already has rows in {used._meta.db_table}. Move into an empty database.")
        for seeded in SEEDED:
            seeded._base_manager.all().delete()
        for model in models:  # In any order: foreign keys are checked at the commit.
            _copy_rows(model)
            if last := last_ids.get(model._meta.db_table):
                cursor.execute("SELECT setval(pg_get_serial_sequence(%s, 'id'), %s)", [model._meta.db_table, last])
        return {model._meta.db_table: model._base_manager.count() for model in models}


def _copy_rows(model: type[Model]) -> None:
    rows = model._base_manager.using(engines.FORMER).order_by("pk").iterator(BATCH)
    try:
        while batch := list(islice(rows, BATCH)):
            model._base_manager.bulk_create(batch)
    except DataError as error:
        cause, table = str(error).partition("\n")[0], model._meta.db_table
        raise Refused(f"PostgreSQL cannot hold a row of {table} ({cause}). Nothing was moved. Correct it.") from None


def _last_ids() -> dict[str, int]:
    """The highest that each table ever gave out. The id of a compacted message must not come round again."""
    with connections[engines.FORMER].cursor() as cursor:
        cursor.execute("SELECT name, seq FROM sqlite_sequence")
        return dict(cursor.fetchall())
