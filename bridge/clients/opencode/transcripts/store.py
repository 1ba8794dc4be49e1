"""OpenCode's database, opened read-only."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from bridge.clients.contract import Json, text_in
from bridge.clients.opencode import folders
from rooms.home.refused import Refused

BUSY_TIMEOUT_S = 2
# A session with a parent is a subagent's.
SESSIONS = """
    SELECT CAST(id AS TEXT), CAST(title AS TEXT), CAST(directory AS TEXT), CAST(time_updated AS INTEGER)
    FROM session WHERE parent_id IS NULL AND time_archived IS NULL
"""
MESSAGES = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created DESC, id DESC"


def sessions() -> list[tuple[str, str, str, int]]:
    """Each chat's id, title, folder, and last change in milliseconds."""
    if not folders.database().is_file():
        return []
    with _opened() as database:
        return database.execute(SESSIONS).fetchall()


def newest_first(chat_id: str) -> Iterator[tuple[Json, list[Json]]]:
    """Each message with its parts. Those that /undo has taken back stay stored until the next prompt."""
    with _opened() as database:
        reverted = database.execute("SELECT revert FROM session WHERE id = ?", [chat_id]).fetchone()
        undone_from = text_in(_parsed(reverted[0]), "messageID") if reverted else ""
        for message_id, message in database.execute(MESSAGES, [chat_id]):
            if not undone_from or message_id < undone_from:  # Ids rise with time.
                parts = database.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", [message_id])
                yield _parsed(message), [_parsed(part) for (part,) in parts]


@contextmanager
def _opened() -> Iterator[sqlite3.Connection]:
    file = folders.database()
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True, timeout=BUSY_TIMEOUT_S)) as database:
            yield database
    except sqlite3.Error as error:
        raise Refused(f"{file} cannot be read ({error}). If OpenCode was just updated, update Meat Proxy.") from None


def _parsed(text: str) -> Json:
    with suppress(TypeError, ValueError, RecursionError):
        if isinstance(found := json.loads(text), dict):
            return found
    return {}
