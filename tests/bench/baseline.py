"""Benchmark baseline: a blocking send/wait board on the bare MCP SDK and sqlite3.

No Django, no ORM, no guards: a floor to compare latency and memory against.
"""

import argparse
import asyncio
import sqlite3
from collections import defaultdict
from pathlib import PurePath

import uvicorn
from mcp.server.fastmcp import FastMCP

MAX_WAIT = 600
SCHEMA = """
CREATE TABLE IF NOT EXISTS messages (
    id INTEGER PRIMARY KEY, room TEXT NOT NULL, sender TEXT NOT NULL,
    recipient TEXT NOT NULL, text TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS messages_by_room ON messages (room, id);
CREATE TABLE IF NOT EXISTS cursors (
    room TEXT, agent TEXT, last_id INTEGER NOT NULL, PRIMARY KEY (room, agent));
"""


def room_name(room: str) -> str:
    """A project root and its folder name are the same room."""
    return PurePath(room).name or room


class Board:
    """Messages and read cursors. Every query runs on the event loop's thread."""

    def __init__(self, path: str) -> None:
        self.db = sqlite3.connect(path, timeout=5, isolation_level="IMMEDIATE")
        self.db.execute("PRAGMA journal_mode=WAL")
        self.db.execute("PRAGMA synchronous=NORMAL")
        self.db.executescript(SCHEMA)
        self.waiters: defaultdict[str, set[asyncio.Event]] = defaultdict(set)

    def post(self, me: str, room: str, to: str, text: str) -> int | None:
        with self.db:
            row = self.db.execute(
                "INSERT INTO messages (room, sender, recipient, text) VALUES (?, ?, ?, ?)",
                (room, me, to, text),
            )
        for event in self.waiters.get(room, ()):
            event.set()
        return row.lastrowid

    def take(self, me: str, room: str) -> str:
        """Return the agent's unread messages and move its cursor past them."""
        rows = self.db.execute(
            """SELECT id, sender, text FROM messages
               WHERE room = :room AND sender != :me AND recipient IN ('', :me)
                 AND id > COALESCE(
                     (SELECT last_id FROM cursors WHERE room = :room AND agent = :me), 0)
               ORDER BY id""",
            {"room": room, "me": me},
        ).fetchall()
        if rows:
            with self.db:
                self.db.execute("REPLACE INTO cursors VALUES (?, ?, ?)", (room, me, rows[-1][0]))
        return "\n".join(f"#{id_} {sender}: {text}" for id_, sender, text in rows)

    async def wait(self, me: str, room: str, timeout: float) -> str:
        event = asyncio.Event()
        self.waiters[room].add(event)
        try:
            async with asyncio.timeout(max(0, min(timeout, MAX_WAIT))):
                while not (unread := self.take(me, room)):
                    await event.wait()
                    event.clear()
            return unread
        except TimeoutError:
            return "No new messages."
        finally:
            self.waiters[room].discard(event)
            if not self.waiters[room]:
                del self.waiters[room]


def build_server(board: Board) -> FastMCP:
    server = FastMCP("baseline", stateless_http=True, log_level="WARNING")

    @server.tool(structured_output=False)
    async def send(me: str, text: str, room: str, to: str = "", wait: bool = True, timeout: float = 50) -> str:
        """Post a message, then block until a reply arrives unless wait is false."""
        sent = f"sent #{board.post(me, room_name(room), to, text)}"
        return f"{sent}\n{await board.wait(me, room_name(room), timeout)}" if wait else sent

    @server.tool(structured_output=False)
    async def wait(me: str, room: str, timeout: float = 50) -> str:
        """Return unread messages, blocking for up to timeout seconds (0 only checks)."""
        return await board.wait(me, room_name(room), timeout)

    return server


def main() -> None:
    parser = argparse.ArgumentParser(description="Bare MCP SDK + sqlite3 baseline.")
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--db", required=True, help="SQLite file; created if missing")
    args = parser.parse_args()
    app = build_server(Board(args.db)).streamable_http_app()
    uvicorn.run(app, host="127.0.0.1", port=args.port, log_level="warning")


if __name__ == "__main__":
    main()
