"""The home or its database is deleted, moved or replaced under a running server: nothing is answered and then lost."""

import shutil
import sqlite3
from contextlib import closing

import httpx
import pytest

from tests.support.faults.rig import database_of, failures_in_status, opened, query, signed_in
from tests.support.servers import Unprepared


@pytest.fixture
def lead(server):
    """Like a real client, it keeps the token that it was given."""
    agent, token = server.agent("lead"), server.key()
    server.key = lambda name="token": token if name == "token" else (server.home / name).read_text().strip()
    agent.send("first", to="worker")
    return agent


def texts_in(file):
    with opened(file) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return [text for (text,) in database.execute("SELECT text FROM rooms_message")]


def test_a_deleted_home_is_named_and_install_replaces_its_server(server, lead):
    cookie = signed_in(server)
    shutil.rmtree(server.home)
    cause = f"the home {server.home} was deleted under the running server"
    assert cause in lead.refused("send", text="lost")
    assert cause in httpx.get(server.url, headers=cookie, trust_env=False).text
    assert "deleted" in server.cli("send", "--me", "lead", "--room", "ember", "lost").stderr
    assert cause in failures_in_status(server)["database"]
    assert not server.home.exists()
    assert f"pid {server.process.pid}" in server.cli("serve").stderr
    try:
        assert "restarted" in server.cli("install").stdout
        assert server.process.poll() is not None
        assert server.cli("send", "--me", "lead", "--room", "ember", "--no-wait", "kept").stdout.startswith("Sent")
    finally:
        server.api("server/stop")


@pytest.mark.parametrize("moved", ["", "meat-proxy.db"])
def test_what_is_moved_away_is_whole_and_works_again_once_it_is_back(server, lead, home, moved):
    (server.home / moved).rename(away := home / "away")
    assert "was moved under the running server" in lead.refused("send", text="refused")
    assert texts_in(shutil.copy(away if moved else away / "meat-proxy.db", home / "copy")) == ["first"]
    away.rename(server.home / moved)
    lead.send("second")
    server.kill()
    assert texts_in(database_of(server)) == ["first", "second"]


def test_a_deleted_database_is_saved_from_the_server_that_still_holds_it(server, lead):
    database_of(server).unlink()
    refusal = lead.refused("send", text="refused")
    (saved,) = server.home.glob("*.bak")
    assert saved.name in refusal
    assert texts_in(saved) == ["first"]
    assert not database_of(server).exists()


@pytest.mark.parametrize("is_noticed", [True, False])
@pytest.mark.parametrize("put", [shutil.move, shutil.copyfile])
def test_a_copy_that_is_put_in_its_place_is_neither_written_to_nor_damaged(server, lead, home, put, is_noticed):
    with opened(database_of(server)) as database, closing(sqlite3.connect(home / "copy")) as copy:
        database.backup(copy)
    server.stop()
    server.start()
    lead.send("second")
    query(server, "PRAGMA wal_checkpoint(TRUNCATE)")
    lead.send("third")
    put(home / "copy", database_of(server))
    if is_noticed:
        assert "was replaced under the running server" in lead.refused("send", text="refused")
    server.stop()
    server.start()
    assert texts_in(database_of(server)) == ["first"]


def test_a_deleted_log_loses_nothing(server, lead):
    (server.home / "meat-proxy.db-wal").unlink()
    assert "-wal was removed" in lead.refused("send", text="refused")
    server.kill()
    server.start()
    assert texts_in(database_of(server)) == ["first"]


def test_the_log_of_a_database_that_was_moved_away_after_a_kill_outlives_the_next_start(server, lead, home):
    server.kill()
    database_of(server).rename(home / "away")
    with Unprepared(server.home):
        (server.home / "meat-proxy.db.replaced-log").rename(home / "away-wal")
    assert texts_in(home / "away") == ["first"]
