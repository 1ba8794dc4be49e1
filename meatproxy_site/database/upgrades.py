"""Bringing the stored database up to this version without ever risking it."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from django import db
from django.apps import apps
from django.core.management import call_command
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from rooms.home import faults
from rooms.home.refused import Refused
from rooms.storage import damage

POSTGRESQL_REMEDY = "Check that PostgreSQL is running, and that MEATPROXY_DATABASE_URL names a database that exists."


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
            damage.refuse_if_found(Path(name))
            # Not named by the time: a service that is restarted after each failed try would fill the disk.
            copy = Path(f"{name}.before-{plan[0][0]}.bak")
            _copy(connection.connection, copy)
        call_command("migrate", database=alias, verbosity=0, interactive=False, skip_checks=True)
    except (db.DatabaseError, sqlite3.Error, OSError) as error:
        if connection.vendor != "sqlite":
            raise Refused(f"cannot open the database {name}: {error}. {POSTGRESQL_REMEDY}") from None
        damage.refuse_if_found(Path(name))
        fault = faults.of_error(error)
        raise Refused(f"cannot open the database {name}: {fault.cause}. {fault.remedy}") from None
    finally:
        connection.close()
    return copy


def refuse_if_newer(loader: MigrationLoader | None = None) -> None:
    loader = loader or MigrationLoader(db.connection)
    refuse_if_unknown(loader.applied_migrations, loader)


def refuse_if_unknown(applied: Iterable[tuple[str, str]], loader: MigrationLoader) -> None:
    for app, step in applied:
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
