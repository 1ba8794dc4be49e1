"""Bringing the stored database up to this version without ever risking it."""

import sqlite3
from contextlib import closing
from pathlib import Path

from django import db
from django.apps import apps
from django.core.management import call_command
from django.db.migrations.executor import MigrationExecutor

from rooms import clock
from rooms.refused import Refused

REMEDIES = {
    "sqlite": "Check the free disk space. If it is locked, stop the program that holds it. "
    "If it is damaged, restore a .bak copy from beside it, or move it away to start empty.",
    "postgresql": "Check that PostgreSQL is running, and that MEATPROXY_DATABASE_URL names a database that exists.",
}


def migrate(alias: str = db.DEFAULT_DB_ALIAS) -> Path | None:
    """Apply what is missing. Returns the copy that was made first, if there was a file to copy."""
    connection = db.connections[alias]
    name = connection.settings_dict["NAME"]
    try:
        executor = MigrationExecutor(connection)
        applied, known = executor.loader.applied_migrations, executor.loader.disk_migrations
        if newer := [f"{app}.{step}" for app, step in applied if (app, step) not in known and _is_ours(app)]:
            raise Refused(
                f"the database {name} was written by a newer Meat Proxy (it has {newer[0]}), and is left untouched. "
                "Upgrade Meat Proxy, or set MEATPROXY_HOME to another folder."
            )
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            return None
        copy = _copy(Path(name), connection.connection) if applied and connection.vendor == "sqlite" else None
        call_command("migrate", database=alias, verbosity=0, interactive=False, skip_checks=True)
    except (db.DatabaseError, sqlite3.Error) as error:
        raise Refused(f"cannot open the database {name}: {error}. {REMEDIES[connection.vendor]}") from None
    finally:
        connection.close()
    return copy


def _is_ours(app: str) -> bool:
    """Django's own apps differ between the versions that run on different Pythons, and that is harmless."""
    return not any(found.label == app and found.name.startswith("django.") for found in apps.get_app_configs())


def _copy(file: Path, source: sqlite3.Connection) -> Path:
    copy = file.with_name(f"{file.name}.{clock.now():%Y%m%d-%H%M%S}.bak")
    try:
        with closing(sqlite3.connect(copy)) as target:
            source.backup(target)
    except sqlite3.Error:
        for half_made in file.parent.glob(f"{copy.name}*"):  # It must never be taken for a copy to restore.
            half_made.unlink()
        raise
    return copy
