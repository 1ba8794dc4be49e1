"""Making a sound database out of what can be read of a damaged one, which is kept as it was."""

import io
import os
import shutil
import sqlite3
import tempfile
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from django import db
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from meatproxy_site.database import engines, upgrades
from meatproxy_site.database.recovery import stand_ins
from rooms import clock
from rooms.models import Agent, Room
from rooms.storage import damage, disk
from rooms.storage.salvage import Pages, Row
from rooms.storage.tables import Table, mend_references, schema_of

MIGRATIONS, LAST_IDS = "django_migrations", "sqlite_sequence"
Step = tuple[str, str]  # A migration's app and name.


@dataclass
class Outcome:
    kept_as: Path
    # The older copy that was used, because the file itself held nothing.
    copy: Path | None = None
    rows: Counter[str] = field(default_factory=Counter)
    # The tables of which some part could not be read or used.
    incomplete: set[str] = field(default_factory=set)
    nameless_rooms: list[str] = field(default_factory=list)


def recover(file: Path) -> Outcome:
    """The server must not be running. Until the last step, a failure changes nothing."""
    outcome = Outcome(Path(f"{file}.damaged-{clock.now():%Y%m%d-%H%M%S-%f}"))
    copies = sorted(file.parent.glob(f"{file.name}.*.bak"), key=os.path.getmtime, reverse=True)
    with tempfile.TemporaryDirectory(prefix="recovering-", dir=file.parent) as scratch:
        for number, source in enumerate([file, *copies]):
            outcome = Outcome(outcome.kept_as, source if number else None)
            _rebuild(source, rebuilt := Path(scratch, f"{number}.db"), outcome)
            if outcome.rows[Room._meta.db_table]:
                break
        _swap(file, rebuilt, outcome.kept_as)
    return outcome


def _rebuild(source: Path, rebuilt: Path, outcome: Outcome) -> None:
    with source.open("rb") as file, _log_of(source) as log:
        pages = Pages(file, log)
        roots, definitions = schema_of(pages)
        leaves, torn = {}, set()
        for name, root in roots.items():
            before = pages.failures
            leaves[name] = pages.leaves_under(root)
            torn |= {name} if pages.failures > before else set()
        migrations = leaves.get(MIGRATIONS) or pages.stray_leaves()
        _create(rebuilt, (row for leaf in migrations for row in pages.rows_on(leaf)), definitions)
        with closing(sqlite3.connect(rebuilt)) as database, database:
            tables = Table.all_in(database, but=MIGRATIONS)
            torn |= {table.name for table in tables} - roots.keys()
            _adopt_strays(pages, [table for table in tables if table.name in torn], leaves)
            for table in tables:
                before = pages.failures
                refused = table.insert(row for leaf in leaves.get(table.name, ()) for row in pages.rows_on(leaf))
                if refused or pages.failures > before or table.name in torn:
                    outcome.incomplete.add(table.name)
            _keep_last_ids(database, [row for leaf in leaves.get(LAST_IDS, ()) for row in pages.rows_on(leaf)])
            outcome.nameless_rooms = stand_ins.for_rooms(Table(database, Room._meta.db_table))
            stand_ins.for_agents(Table(database, Agent._meta.db_table))
            outcome.incomplete |= mend_references(database)
            outcome.rows.update({table.name: table.count() for table in tables})


def _log_of(source: Path) -> BinaryIO:
    log = Path(f"{source}-wal")
    return log.open("rb") if log.is_file() else io.BytesIO()


def _create(rebuilt: Path, migrations: Iterable[Row], definitions: dict[str, str]) -> None:
    """Empty tables of the damaged file's version, since its rows fit no other. `serve` then upgrades them."""
    db.connection.close()
    db.connection.settings_dict["NAME"] = rebuilt
    try:
        executor = MigrationExecutor(db.connection)
        executor.migrate(_applied_migrations(migrations, definitions, executor.loader))
    finally:
        db.connection.close()
        db.connection.settings_dict["NAME"] = engines.sqlite()["NAME"]


def _applied_migrations(rows: Iterable[Row], definitions: dict[str, str], loader: MigrationLoader) -> list[Step]:
    """From the damaged file's table of migrations, or failing that, from the SQL that made its tables."""
    shaped = (row.values for row in rows if list(map(type, row.values)) == [type(None), str, str, str])
    applied = [(app, name) for _, app, name, _ in shaped if app in loader.migrated_apps]
    upgrades.refuse_if_unknown(applied, loader)
    steps = [step for step in applied if step in loader.graph.nodes]
    unrecorded = [last for last in loader.graph.leaf_nodes() if last[0] not in dict(steps)]
    for last in unrecorded:
        newest_first = [step for step in reversed(loader.graph.forwards_plan(last)) if step[0] == last[0]]
        steps.append(max(newest_first, key=lambda step: _likeness(step, definitions, loader)))
    return steps


def _likeness(step: Step, definitions: dict[str, str], loader: MigrationLoader) -> int:
    """The columns of that version which the file has, less those which it lacks."""
    score = 0
    for (app, name), model in loader.project_state(step).models.items():
        if app == step[0] and (sql := definitions.get(f"{app}_{name}")):
            score += sum(1 if f'"{field}"' in sql or f'"{field}_id"' in sql else -1 for field in model.fields)
    return score


def _adopt_strays(pages: Pages, torn: list[Table], leaves: dict[str, list[int]]) -> None:
    """A bad page cuts off all that are under it. Each goes to the one torn table that its rows fit."""
    for leaf in pages.stray_leaves() if torn else ():
        rows = list(pages.rows_on(leaf))
        if len(fitting := [table for table in torn if rows and all(map(table.fits, rows))]) == 1:
            leaves.setdefault(fitting[0].name, []).append(leaf)


def _keep_last_ids(database: sqlite3.Connection, rows: list[Row]) -> None:
    """The id of a lost message must not come round again: agents wait for what comes `after` it."""
    for name, last in (row.values for row in rows if list(map(type, row.values)) == [str, int]):
        if not database.execute("UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?", (last, name)).rowcount:
            database.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", (name, last))


def _swap(file: Path, rebuilt: Path, kept_as: Path) -> None:
    """At no moment is there no database, which `serve` would take for a new home."""
    try:
        os.link(file, kept_as)
    except OSError:
        shutil.copy2(file, kept_as)
    if (log := Path(f"{file}-wal")).exists():
        log.replace(f"{kept_as}-wal")
    Path(f"{file}-shm").unlink(missing_ok=True)
    rebuilt.replace(file)
    damage.forget(file)
    disk.sync_names(file.parent)
