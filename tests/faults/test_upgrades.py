"""A database is copied before it is migrated, left alone if it is newer, and opened whole however old it is."""

import gzip
import resource
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.support.cast import http
from tests.support.faults.rig import Probed, database_of, log_of, opened, query, row_counts, signed_in

KEPT = Path(__file__).with_name("databases")
OLDEST = KEPT / "0.1.0.db.gz"


def server_on(fixture, home):
    """Its clock is where the fixture's stopped, so that nothing is tidied away for its age."""
    server = Probed(home / ".meat-proxy")
    server.home.mkdir(mode=0o700)
    database_of(server).write_bytes(gzip.decompress(fixture.read_bytes()))
    query(server, "PRAGMA journal_mode=WAL")
    [(last,)] = query(server, "SELECT max(created_at) FROM rooms_message")
    behind = datetime.now(UTC) - datetime.fromisoformat(last).replace(tzinfo=UTC)
    server.settings["PROBE_JUMP_S"] = str(1 - behind.total_seconds())
    return server


def dump(file):
    with opened(file) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {name: database.execute(f'SELECT * FROM "{name}"').fetchall() for (name,) in tables}


@pytest.fixture
def outdated(home):
    """At least one migration is missing from it, even in the version that made it."""
    server = server_on(OLDEST, home)
    query(server, "DROP TABLE django_session")
    query(server, "DELETE FROM django_migrations WHERE app = 'sessions'")
    return server


@pytest.mark.parametrize("fixture", sorted({OLDEST, *KEPT.glob("*.db.gz")}), ids=lambda file: file.name)
def test_the_database_of_every_release_opens_whole(home, fixture):
    server = server_on(fixture, home)
    before, said = row_counts(server), query(server, "SELECT id, sender_name, text FROM rooms_message")
    assert all(before.values())
    with server:
        read = server.api("probe/rows").json()
        after = row_counts(server) | {table: len(rows) for table, rows in read.items()}
        assert {table for table, count in before.items() if after.get(table, 0) < count} == set()
        assert query(server, "SELECT id, sender_name, text FROM rooms_message") == said

        claude = server.chat("claude", "/srv/ember")
        claude.session_id = "claude-session"
        assert claude.call("history", query="cafe limit").texts == ["Shall the limiter go in the café's API?"]
        assert claude.read().texts == ["Yes.", "Keep it small."]
        assert claude.send(said[0][2], to="codex", kind="question", key="first").id == said[0][0]
        assert "claimed by codex" in claude.try_edit("src/api/limits.py")
        claude.send("A newer word")
        assert claude.call("history", query="newer").texts == ["A newer word"]
        assert "Added T1" in claude.call("task_add", title="Go on", to="codex")
        assert "T1 open, for codex" in claude.call("tasks", me=None)

        cookie = signed_in(server)
        assert "burst size" in http.get(f"{server.url}/rooms/ember/", headers=cookie).text
        assert http.get(f"{server.url}/admin/", headers=cookie).status_code == 200
        assert query(server, "PRAGMA integrity_check") == [("ok",)]
        assert query(server, "PRAGMA foreign_key_check") == []
    assert "Traceback" not in log_of(server)


def test_the_database_is_copied_before_it_is_migrated_and_only_then(outdated):
    before = dump(database_of(outdated))
    with outdated:
        [copy] = outdated.home.glob("*.bak")
        assert f"kept as {copy}" in outdated.output.read_text()
    assert dump(copy) == before
    assert "django_session" in dump(database_of(outdated))
    with outdated:
        assert list(outdated.home.glob("*.bak")) == [copy]


def test_a_database_that_cannot_be_copied_is_not_migrated_and_leaves_no_half_copy(outdated):
    before = database_of(outdated).read_bytes()
    said = outdated.cli("serve", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) // 2,) * 2))
    assert (said.returncode, said.stderr[:9]) == (1, "Refused: ")
    assert database_of(outdated).read_bytes() == before
    assert not [*outdated.home.glob("*.bak*"), *outdated.home.glob("*copy*")]


def test_a_migration_that_fails_at_every_start_leaves_one_copy(outdated):
    query(outdated, "CREATE TABLE django_session (in_the_way)")
    (outdated.home / "unfinished-copy").write_text("left by a kill")
    outdated.cli("serve")  # It may apply other migrations first.
    copies = set(outdated.home.glob("*.bak"))
    said = outdated.cli("serve")
    assert (said.returncode, "already exists" in said.stderr) == (1, True)
    assert set(outdated.home.glob("*.bak")) == copies | {
        outdated.home / "meat-proxy.db.before-sessions.0001_initial.bak"
    }
    assert copies


@pytest.mark.parametrize(("app", "verb"), [("rooms", ["serve"]), ("an_app_to_come", ["compact", "--before", "1s"])])
def test_a_database_from_a_newer_version_is_refused_and_its_bytes_are_untouched(outdated, app, verb):
    query(outdated, f"INSERT INTO django_migrations (app, name, applied) VALUES ('{app}', '9999_next', '2030-01-01')")
    before = database_of(outdated).read_bytes()
    said = outdated.cli(*verb)
    assert said.returncode == 1
    assert f"written by a newer Meat Proxy (it has {app}.9999_next)" in said.stderr
    assert database_of(outdated).read_bytes() == before
    assert not list(outdated.home.glob("*.bak"))
