"""Putting salvaged rows into the tables of a new database."""

import re
import sqlite3
from collections.abc import Iterable
from typing import Any, NamedTuple

from rooms.storage.salvage import Pages, Row

# How SQLite stores a value, by the start of the type that Django declares. A whole float is stored as an integer.
STORED_AS: dict[str, tuple[type, ...]] = {
    "text": (str,), "varchar": (str,), "char": (str,), "datetime": (str,), "blob": (bytes,), "real": (float, int)
}  # fmt: skip
MOMENT = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d{6})?")


class Column(NamedTuple):
    name: str
    type: str
    is_required: bool
    # The row's id stands beside its values, not among them.
    is_row_id: bool

    def takes(self, value: object) -> bool:
        if value is None:
            return self.is_row_id or not self.is_required
        if self.type == "datetime":
            return isinstance(value, str) and bool(MOMENT.fullmatch(value))
        return value in (0, 1) if self.type == "bool" else isinstance(value, STORED_AS.get(self.type, int))


class Table:
    def __init__(self, database: sqlite3.Connection, name: str) -> None:
        self.database, self.name = database, name
        declared = database.execute('SELECT name, lower(type), "notnull", pk FROM pragma_table_info(?)', [name])
        self.columns = [
            Column(column, kind.partition("(")[0], required, is_key and kind == "integer")
            for column, kind, required, is_key in declared
        ]

    @classmethod
    def all_in(cls, database: sqlite3.Connection, but: str) -> list["Table"]:
        """Without SQLite's own and the search index's, which fill themselves. Only Django quotes names this way."""
        query = """SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE TABLE "%' AND name != ?"""
        return [cls(database, name) for (name,) in database.execute(query, [but]).fetchall()]

    def fits(self, row: Row) -> bool:
        values = self._padded(row)
        return len(values) == len(self.columns) and all(map(Column.takes, self.columns, values))

    def insert(self, rows: Iterable[Row]) -> int:
        """Returns how many it would not take."""
        statement, refused = f'INSERT OR IGNORE INTO "{self.name}" VALUES ({", ".join("?" * len(self.columns))})', 0
        for row in rows:
            pairs = zip(self.columns, self._padded(row), strict=False)
            values = [row.id if column.is_row_id else value for column, value in pairs]
            refused += not (self.fits(row) and self.database.execute(statement, values).rowcount)
        return refused

    def count(self) -> int:
        return int(self.database.execute(f'SELECT count(*) FROM "{self.name}"').fetchone()[0])

    def _padded(self, row: Row) -> list[Any]:
        """A row that is older than a column lacks it."""
        return row.values + [None] * (len(self.columns) - len(row.values))


def schema_of(pages: Pages) -> tuple[dict[str, int], dict[str, str]]:
    """Each table's first page, and its SQL. If the way to their list is lost, its pages are known by their rows."""
    leaves = pages.leaves_under(1)
    if pages.failures:
        leaves = [*filter(lambda leaf: any(map(_is_a_table, pages.rows_on(leaf))), pages.stray_leaves()), *leaves]
    tables = [row.values for leaf in leaves for row in pages.rows_on(leaf) if _is_a_table(row)]
    return {name: root for _, name, _, root, _ in tables}, {name: sql for _, name, _, _, sql in tables}


def _is_a_table(row: Row) -> bool:
    return list(map(type, row.values)) == [str, str, str, int, str] and row.values[0] == "table" and row.values[3] > 0


def mend_references(database: sqlite3.Connection) -> set[str]:
    """A row that points to a lost one forgets it if it may, and else goes too. Returns the tables that lost rows."""
    shortened = set()
    while broken := database.execute("PRAGMA foreign_key_check").fetchall():
        for table, row_id, _, key in broken:
            query = 'SELECT "from" FROM pragma_foreign_key_list(?) WHERE id = ?'
            (column,) = database.execute(query, (table, key)).fetchone()
            try:
                database.execute(f'UPDATE "{table}" SET "{column}" = NULL WHERE rowid = ?', [row_id])
            except sqlite3.IntegrityError:
                database.execute(f'DELETE FROM "{table}" WHERE rowid = ?', [row_id])
                shortened.add(table)
    return shortened
