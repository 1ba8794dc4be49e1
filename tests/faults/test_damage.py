"""A damaged database is left untouched and named at every door, and `recover` saves what can be read."""

import gzip
import random
import shutil
from pathlib import Path

import httpx
import pytest

from rooms.storage.watch import CHECKED_FIRST_BYTES
from tests.support.faults.rig import UNLIMITED, database_of, failures_in_status, opened, query, signed_in
from tests.support.servers import Server
from tests.support.waiting import wait_until

PAGE = 4096
SAID = [f"m{number} {'padding ' * (1500 if number % 20 == 7 else 40)}".strip() for number in range(60)]


@pytest.fixture
def talked(home, ember):
    with Server(home / ".meat-proxy", **UNLIMITED) as server:
        lead = server.agent("lead", ember)
        for text in SAID:
            lead.send(text, to="worker")
        yield server


def root_of(server, name):
    return 1 if name == "header" else query(server, f"SELECT rootpage FROM sqlite_master WHERE name = '{name}'")[0][0]


def overwrite(file, page):
    with file.open("r+b") as pages:
        pages.seek((page - 1) * PAGE)
        pages.write(random.Random(page).randbytes(PAGE))


def cut(file, size):
    with file.open("r+b") as pages:
        pages.truncate(size)


def stored(server):
    return [text for (text,) in query(server, "SELECT text FROM rooms_message ORDER BY id")]


def refused_and_recovered(server):
    """Returns what `recover` said."""
    file = database_of(server)
    damaged = file.read_bytes()
    said = server.cli("serve")
    assert (said.returncode, "is damaged" in said.stderr, "`meat-proxy recover`" in said.stderr) == (1, True, True)
    assert "is damaged" in failures_in_status(server)["database"]
    assert file.read_bytes() == damaged
    told = server.cli("recover", check=True).stdout
    assert [kept.read_bytes() for kept in server.home.glob("*.damaged-*[0-9]")] == [damaged]
    assert query(server, "PRAGMA integrity_check") == [("ok",)]
    assert query(server, "PRAGMA foreign_key_check") == []
    server.start()
    return told


@pytest.mark.parametrize("part", ["header", "rooms_message", "rooms_room", "rooms_agent", "inbox", "django_migrations"])
def test_one_overwritten_page_above_the_messages_costs_none_of_them(talked, ember, part):
    talked.stop()
    overwrite(database_of(talked), root_of(talked, part))
    assert f"Recovered {len(SAID)} messages in 1 room." in refused_and_recovered(talked)
    assert stored(talked) == SAID
    worker = talked.agent("worker", ember)
    assert worker.read().texts[:3] == SAID[:3]
    assert worker.call("history", query="m41").texts == [SAID[41]]


@pytest.mark.parametrize("part", ["django_migrations", "rooms_room"])
def test_a_database_of_the_first_release_is_recovered_and_then_upgraded(talked, part):
    talked.stop()
    released = Path(__file__).with_name("databases") / "0.1.0.db.gz"
    database_of(talked).write_bytes(gzip.decompress(released.read_bytes()))
    before = stored(talked)
    overwrite(database_of(talked), root_of(talked, part))
    refused_and_recovered(talked)
    assert stored(talked) == before != []


def test_an_overwritten_page_of_messages_costs_only_those_and_their_ids_are_not_reused(talked, ember):
    talked.stop()
    file = database_of(talked)
    content = file.read_bytes()
    for page in range(len(content) // PAGE):
        if b"m59 padding" in content[page * PAGE : (page + 1) * PAGE]:
            overwrite(file, page + 1)
    assert "Some of these may be lost: deliveries, messages." in refused_and_recovered(talked)
    assert stored(talked) == SAID[: len(stored(talked))]
    assert len(SAID) - 12 < len(stored(talked)) < len(SAID)
    assert talked.agent("lead", ember).send("next").id == len(SAID) + 1


@pytest.mark.parametrize("lost", [100, PAGE])
def test_a_lost_tail(talked, lost):
    talked.stop()
    cut(database_of(talked), database_of(talked).stat().st_size - lost)
    refused_and_recovered(talked)
    assert len(set(SAID) - set(stored(talked))) < 12


def test_an_emptied_file_is_not_taken_for_a_new_one_and_the_newest_copy_is_used(talked):
    talked.stop()
    shutil.copy(database_of(talked), talked.home / "meat-proxy.db.before-something.bak")
    cut(database_of(talked), 0)
    assert "the older copy meat-proxy.db.before-something.bak was used" in refused_and_recovered(talked)
    assert stored(talked) == SAID


def test_an_emptied_file_with_no_copy_recovers_to_an_empty_one(talked):
    talked.stop()
    cut(database_of(talked), 0)
    recovered, lost = refused_and_recovered(talked).split("may be lost:")
    assert ("Recovered 0 messages" in recovered, " messages," in lost) == (True, True)
    assert talked.agent("lead").send("afresh").startswith("Sent")


def test_what_a_killed_server_had_only_in_its_log_is_recovered_too(talked):
    talked.kill()
    cut(database_of(talked), database_of(talked).stat().st_size - 100)
    refused_and_recovered(talked)
    assert stored(talked)[-1] == SAID[-1]


def test_damage_under_a_running_server_stops_all_writing_until_recover_restarts_it(talked, ember):
    lead, file, cookie = talked.agent("lead", ember), database_of(talked), signed_in(talked)
    query(talked, "PRAGMA wal_checkpoint(TRUNCATE)")
    lead.send("only in the log")
    cut(file, file.stat().st_size - 100)
    damaged = file.read_bytes()
    refusal = lead.refused("send", text="refused")
    assert ("is damaged" in refusal, "`meat-proxy recover`" in refusal, "Nothing was lost" in refusal) == (1, 1, 0)
    assert "is damaged" in httpx.get(f"{talked.url}/admin/", headers=cookie, trust_env=False).text
    assert "is damaged" in failures_in_status(talked)["database"]
    try:
        assert "The server is running again." in talked.cli("recover", check=True).stdout
        assert [kept.read_bytes() for kept in talked.home.glob("*.damaged-*[0-9]")] == [damaged]
        assert "only in the log" in lead.call("history")
    finally:
        talked.api("server/stop")


def test_a_file_that_has_grown_and_been_cut_since_the_last_call_is_noticed(talked, ember):
    query(talked, "PRAGMA wal_checkpoint(TRUNCATE)")
    cut(database_of(talked), database_of(talked).stat().st_size - 100)
    assert "is damaged" in talked.agent("lead", ember).refused("send", text="refused")


def test_what_status_finds_stops_the_server_writing(talked, ember):
    query(talked, "PRAGMA wal_checkpoint(TRUNCATE)")
    overwrite(database_of(talked), root_of(talked, "auth_group"))
    assert "is damaged" in failures_in_status(talked)["database"]
    assert "is damaged" in talked.agent("lead", ember).refused("send", text="refused")


def test_a_large_file_is_checked_after_the_start_and_still_left_untouched(talked, ember):
    talked.stop()
    with opened(file := database_of(talked)) as database:
        database.execute(f"CREATE TABLE ballast AS SELECT zeroblob({CHECKED_FIRST_BYTES})")
    overwrite(file, root_of(talked, "auth_group"))
    damaged = file.read_bytes()
    lead = talked.start().agent("lead", ember)
    wait_until(lambda: "is damaged" in lead.attempt("history", me="lead", room=lead.room), "the check")
    talked.stop()
    assert file.read_bytes() == damaged
    refused_and_recovered(talked)
    assert stored(talked) == SAID


def test_recover_leaves_a_sound_database_and_its_server_alone(talked):
    assert "is sound" in talked.cli("recover", check=True).stdout
    assert talked.process.poll() is None
    assert not list(talked.home.glob("*.damage*"))
