"""Codex's own databases, opened read-only."""

import sqlite3
from contextlib import closing
from typing import Any

from bridge.clients.codex.folders import databases_folder
from rooms.home.refused import Refused

BUSY_TIMEOUT_S = 2


def rows(database: str, table: str, columns: tuple[str, ...], **where: str) -> list[dict[str, Any]]:
    """Those of the columns that the table has, from the newest version of a database such as state_5.sqlite."""
    versions = {
        int(number): file
        for file in databases_folder().glob(f"{database}_*.sqlite")
        if (number := file.stem.removeprefix(f"{database}_")).isdecimal()
    }
    if not versions:
        return []
    file = versions[max(versions)]
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True, timeout=BUSY_TIMEOUT_S)) as connection:
            connection.row_factory = sqlite3.Row
            present = {row["name"] for row in connection.execute("SELECT name FROM pragma_table_info(?)", [table])}
            # The first column is the key. Asking for it regardless makes its loss an error, not an empty list.
            chosen = ", ".join([columns[0], *(column for column in columns[1:] if column in present)])
            condition = " AND ".join(f"{column} = :{column}" for column in where) or "1"
            return list(map(dict, connection.execute(f"SELECT {chosen} FROM {table} WHERE {condition}", where)))
    except sqlite3.Error as error:
        raise Refused(f"{file} cannot be read ({error}). If Codex has just been updated, update Meat Proxy.") from None
