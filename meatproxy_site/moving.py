"""Moving a home from SQLite to PostgreSQL: all of it or none."""

from itertools import islice

from django.apps import apps
from django.contrib.auth.models import Permission
from django.contrib.contenttypes.models import ContentType
from django.core.management.color import no_style
from django.db import connection
from django.db.models import Model
from filelock import FileLock, Timeout

from meatproxy_site import engines, upgrades
from rooms.database import write
from rooms.home.config import config
from rooms.refused import Refused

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
    try:
        with FileLock(config().home / "server.lock", blocking=False):
            upgrades.migrate(engines.FORMER)
            upgrades.migrate()
            return _copy(apps.get_models(include_auto_created=True))
    except Timeout:
        raise Refused("the server is running, and what it writes would be left behind. Stop it first.") from None


def _copy(models: list[type[Model]]) -> dict[str, int]:
    with write(), connection.cursor() as cursor:
        if used := next((model for model in models if model not in SEEDED and model._base_manager.exists()), None):
            raise Refused(f"PostgreSQL already has rows in {used._meta.db_table}. Move into an empty database.")
        for seeded in SEEDED:
            seeded._base_manager.all().delete()
        for model in models:  # In any order: foreign keys are checked at the commit.
            rows = model._base_manager.using(engines.FORMER).order_by("pk").iterator(BATCH)
            while batch := list(islice(rows, BATCH)):
                model._base_manager.bulk_create(batch)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
        return {model._meta.db_table: model._base_manager.count() for model in models}
