"""Servers that a test can hurt, and clients that behave badly."""

import json
import socket
import sqlite3
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import httpx
from websockets.sync.client import connect

from tests.support import servers

UNLIMITED = {"max_turns": 0, "max_per_hour": 0}


class Probed(servers.Server):
    """The real server in its own process, started through `probe.py`."""

    script = Path(__file__).with_name("probe.py")

    def jump(self, **span):
        self.api("probe/jump", seconds=timedelta(**span).total_seconds()).raise_for_status()

    def counts(self):
        return self.api("probe/counts").json()


def database_of(server):
    return server.home / servers.DATABASE


def opened(file):
    return closing(sqlite3.connect(file, isolation_level=None, timeout=60))


def query(server, sql):
    with opened(database_of(server)) as database:
        return database.execute(sql).fetchall()


def row_counts(server):
    """By table, without the inner tables of SQLite and of its search index."""
    names = query(server, "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
    return {name: query(server, f'SELECT count(*) FROM "{name}"')[0][0] for (name,) in names}


def failures_in_status(server):
    checks = json.loads(server.cli("status", "--json").stdout)["checks"]
    return {check["name"]: f"{check['detail']} {check['fix']}" for check in checks if check["state"] == "fail"}


def log_of(server):
    return (server.home / "server.log").read_text() + server.output.read_text()


def request_head(server, route, headers):
    lines = (f"{name}: {value}\r\n" for name, value in {"host": f"127.0.0.1:{server.port}", **headers}.items())
    return f"POST {route} HTTP/1.1\r\n{''.join(lines)}\r\n".encode()


def unanswered(agent, tool, **arguments):
    """Make a call on a socket that is the caller's to read, or to drop."""
    body = json.dumps(agent.request(tool, {"me": agent.name, "room": agent.room, **arguments})).encode()
    connection = socket.create_connection(("127.0.0.1", agent.server.port))
    connection.sendall(request_head(agent.server, "/mcp", agent.headers | {"content-length": len(body)}) + body)
    return connection


def signed_in(server):
    """The Cookie header of a browser that has followed a sign-in link."""
    cookies = httpx.get(server.sign_in_link(), trust_env=False, timeout=60).cookies
    return {"cookie": "; ".join(f"{name}={value}" for name, value in cookies.items())}


def board_socket(server, cookie, **options):
    address = f"ws://127.0.0.1:{server.port}/live/"
    return connect(address, additional_headers=cookie, proxy=None, max_size=None, open_timeout=60, **options)


def first_messages(board):
    """The first frame that holds messages. One of panels may come before it."""
    while True:
        board.send(json.dumps({"next": True, "after": 0}))
        if "beforeend:#messages" in (frame := board.recv(60)):
            return frame
