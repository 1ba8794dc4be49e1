"""What each hot path asks of the database. Unlike a time, it is the same on any machine."""

import sys
import traceback
from dataclasses import dataclass, field, replace

import pytest
from django.db import connection, connections
from django.db.backends.utils import CursorWrapper

from rooms import clock
from rooms.core import database
from rooms.models import Agent, Delivery, Exchange, Message, Room
from tests.support.cast import http
from tests.support.faults.rig import signed_in

# Raise one only for a query that the path cannot do without.
QUERIES = {
    "send": 12,
    "wait": 7,
    "send to a parked wait": 17,
    "history": 8,
    "an edit, allowed": 4,
    "an edit, denied": 5,
    "an idle hook": 4,
    "the board's page": 34,  # Each kind of need takes one.
}
# A chat is looked up first, and then its own name and room.
CHATS_SEND_QUERIES = 13
# A query with none of these modules above it is a background task's.
DOORS = {
    "meatproxy_site.mcp.tools",
    "rooms.mail.waiting",
    "bridge.hooks.pipeline",
    "meatproxy_site.board.pages",
}
BOOKKEEPING = ("BEGIN", "SAVEPOINT", "RELEASE", "PRAGMA", "SELECT pg_advisory")
# Of SQLite's virtual machine. To walk the past that the test adds would take many times as many.
SPARE_STEPS = 500


@dataclass
class Cost:
    queries: list[str] = field(default_factory=list)
    steps: int = 0

    def step(self):
        self.steps += 1


def cost_of(work):
    cost, execute = Cost(), CursorWrapper._execute

    def counted(cursor, sql, *rest):
        is_ours = any(frame.f_globals["__name__"] in DOORS for frame, _ in traceback.walk_stack(sys._getframe()))
        if is_ours and not sql.startswith(BOOKKEEPING):
            cost.queries.append(sql)
        if cursor.db.vendor == "sqlite":
            cursor.db.connection.set_progress_handler(cost.step if is_ours else None, 1)
        return execute(cursor, sql, *rest)

    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(CursorWrapper, "_execute", counted)
        work()
    return replace(cost)  # A connection may go on counting.


@pytest.fixture
def paths(site, ember, claude):
    site.configure(max_turns=0)
    lead, worker, cookie = site.agent("lead", ember), site.agent("worker", ember).join(), signed_in(site)
    claude.join()
    lead.claim("src")

    def wake():
        parked = worker.park()
        woken = cost_of(lambda: (lead.send("ping", to="worker"), parked.result(60)))
        assert parked.result().texts == ["ping"]
        return woken

    def measure():
        return {
            "send": cost_of(lambda: lead.send("ping", to="worker")),
            "wait": cost_of(worker.read),
            "send to a parked wait": wake(),
            "history": cost_of(lambda: worker.call("history")),
            "an edit, allowed": cost_of(lambda: claude.try_edit("README.md")),
            "an edit, denied": cost_of(lambda: claude.try_edit("src/a.py")),
            "an idle hook": cost_of(lambda: claude.hook("PostToolUse", tool_name="Read", tool_input={})),
            "the board's page": cost_of(
                lambda: http.get(f"{site.url}/rooms/ember/", headers=cookie).raise_for_status()
            ),
        }

    measure()  # A first call does some things once.
    yield measure
    database._thread.submit(connections.close_all).result()  # And with it, the counting.


def add_past(messages):
    room, (lead, worker) = Room.objects.get(), (Agent.objects.get(name=name) for name in ("lead", "worker"))
    Exchange.objects.bulk_create(Exchange(room=room, closed_at=clock.now()) for _ in range(messages // 2))
    said = (Message(room=room, sender=lead, sender_name="lead", text="old") for _ in range(messages))
    read = (Delivery(message=each, agent=worker, state="submitted") for each in Message.objects.bulk_create(said))
    Delivery.objects.bulk_create(read)


def test_each_hot_path_makes_no_more_queries_than_it_did(paths):
    add_past(100)
    costs = paths()
    assert all(cost.queries for cost in costs.values())
    over = {path: cost.queries for path, cost in costs.items() if len(cost.queries) > QUERIES[path]}
    assert {path: len(queries) for path, queries in over.items()} == {}, over


def test_a_chat_that_gives_no_name_or_room_is_loaded_once(site, ember, claude):
    site.agent("lead", ember).join()
    claude.join()
    caller = {"cwd": str(ember), "runtime": "claude", "session_id": claude.session_id}
    said = {"text": "ping", "to": "lead", "wait": False}

    def send():
        site.api("tool", "token", name="send", arguments=said, caller=caller).raise_for_status()

    send()
    queries = cost_of(send).queries
    database._thread.submit(connections.close_all).result()
    assert len(queries) <= CHATS_SEND_QUERIES
    assert sum('"rooms_chat"."session_id"' in query for query in queries) == 2, "the sender's, and the recipient's"


def test_no_hot_path_reads_more_in_a_room_with_a_longer_past(paths):
    add_past(1000)  # Fills every page and window that a path reads.
    before = paths()
    add_past(2000)
    again = paths()  # Now and then a write also merges the search index, which is not the path's own cost.
    for path, cost in paths().items():
        assert len(cost.queries) == len(before[path].queries), path
        assert min(cost.steps, again[path].steps) <= before[path].steps + SPARE_STEPS, path
        assert cost.steps or connection.vendor != "sqlite"
