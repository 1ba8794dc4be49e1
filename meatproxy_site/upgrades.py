"""Bringing the stored database up to this version without ever risking it."""

import sqlite3
from contextlib import closing
from pathlib import Path

from django import db
from django.apps import apps
from django.core.management import call_command
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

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
        refuse_if_newer(executor.loader)
        if not (plan := executor.migration_plan(executor.loader.graph.leaf_nodes())):
            return None
        copy = None
        if executor.loader.applied_migrations and connection.vendor == "sqlite":
            # Not named by the time: a service that is restarted after each failed try would fill the disk.
            copy = Path(f"{name}.before-{plan[0][0]}.bak")
            _copy(connection.connection, copy)
        call_command("migrate", database=alias, verbosity=0, interactive=False, skip_checks=True)
    except (db.DatabaseError, sqlite3.Error, OSError) as error:
        raise Refused(f"cannot open the database {name}: {error}. {REMEDIES[connection.vendor]}") from None
    finally:
        connection.close()
    return copy


def refuse_if_newer(loader: MigrationLoader | None = None) -> None:
    loader = loader or MigrationLoader(db.connection)
    for app, step in loader.applied_migrations:
        if (app, step) not in loader.disk_migrations and _is_ours(app):
            raise Refused(
                f"the database was written by a newer Meat Proxy (it has {app}.{step}), and is left untouched. "
                "Upgrade Meat Proxy, or set MEATPROXY_HOME to another folder."
            )


def _is_ours(app: str) -> bool:
    """Django's own apps differ between the versions that run on different Pythons, and that is harmless."""
    return not any(found.label == app and found.name.startswith("django.") for found in apps.get_app_configs())


def _copy(source: sqlite3.Connection, copy: Path) -> None:
    """It gets its name only once it is whole, so that a kill leaves nothing that looks fit to restore."""
    unfinished = copy.with_name("unfinished-copy")
    _remove(unfinished)
    try:
        with closing(sqlite3.connect(unfinished)) as target:
            source.backup(target)
        unfinished.replace(copy)
    finally:
        _remove(unfinished)


def _remove(database: Path) -> None:
    for file in database.parent.glob(f"{database.name}*"):  # With its journal.
        file.unlink()
