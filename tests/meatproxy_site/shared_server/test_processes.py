"""Two server processes on one PostgreSQL and one Redis."""

import signal
import sqlite3
from contextlib import ExitStack, closing

import httpx
import psycopg
import pytest

from tests.support.cast import in_background
from tests.support.isolation import free_port
from tests.support.machines.engines import PostgreSQL, Redis
from tests.support.receiver import Receiver
from tests.support.secrets_gate.calls import Call
from tests.support.secrets_gate.screens import Desk
from tests.support.servers import Doors, Server
from tests.support.waiting import wait_until


@pytest.fixture(scope="module")
def postgres():
    with PostgreSQL() as running:
        yield running


@pytest.fixture
def desk(home):
    with closing(Desk(home)) as window_program:
        yield window_program


@pytest.fixture
def pair(home, postgres, desk):
    with ExitStack() as running:
        redis = running.enter_context(Redis())
        settings = {"database_url": postgres.new_database(), "redis_url": redis.url}
        settings |= {"backends": "exec", "exec": desk.env["MEATPROXY_EXEC"]}
        one, two = (running.enter_context(Server(home / "site", **settings)) for _ in range(2))
        for server in (one, two):
            wait_until(lambda: "Redis is connected" in log_of(server), "Redis")  # noqa: B023
        yield one, two, redis


def log_of(server):
    return (server.home / f"server-{server.port}.log").read_text()


def at_once(agents, tool, **arguments):
    calls = [in_background(each.attempt, tool, me=each.name, room=each.room, **arguments) for each in agents]
    return [call.result() for call in calls]


def test_claims_caps_and_deliveries_stay_atomic_across_processes(pair):
    one, two, _ = pair
    racers = [(one, two)[number % 2].agent(f"racer{number}").join() for number in range(20)]
    for round_number in range(5):
        assert sum(not result.refused for result in at_once(racers, "claim", paths=[f"/code/{round_number}"])) == 1

    readers = [one.agent("reader").join(), two.agent("reader")] * 3
    sent = [result for result in at_once(racers, "send", text="hi", to="reader", wait=False) if not result.refused]
    assert len(sent) == 12
    read = [text for result in at_once(readers, "wait", timeout=0) for text in result.texts]
    assert read.count("hi") == 12
    assert ["cap" in text for text in read if text != "hi"] == [True]


def test_an_exchange_goes_on_when_one_process_is_killed(pair, ember, desk):
    one, two, _ = pair
    claude, codex = one.chat("claude", ember).join(), two.chat("codex", ember)
    codex.claim("src")
    assert claude.try_edit("src/a.py").refused
    listening = codex.park()
    asked = claude.park("send", text="Add the limiter", to="codex", key="brief")
    assert listening.result().texts == ["Add the limiter"]

    (two.home / "address").write_text(two.url)
    draft, window = Call(two.agent("writer"), "ask_user", purpose="the release notes"), desk.window()

    one.kill()
    assert asked.exception()
    window.answer("Faster")
    assert draft.result()["text"] == "Faster"
    codex.send("Added", to="claude")
    claude.server = two
    assert "Added" in claude.call("send", text="Add the limiter", to="codex", key="brief").texts
    codex.claim("src", minutes=0.02)
    # Only the background work notices an expiry, and the killed process was the one doing it.
    assert "Free now: src/a.py" in claude.call("wait", timeout=60)
    assert claude.call("history").texts.count("Add the limiter") == 1


def test_redis_carries_signals_and_its_loss_only_slows_delivery(pair):
    one, two, redis = pair
    lead, worker = one.agent("lead").join(), two.agent("worker")

    def delivers(text):
        parked = worker.park()
        lead.send(text)
        return parked.result().texts == [text]

    def replaces_a_wait():
        """No message is written, so only Redis can tell the other process."""
        abandoned = worker.park(timeout=600)
        one.agent("worker").read()
        return "newer one" in abandoned.result(60)

    assert replaces_a_wait()
    redis.stop(signal.SIGKILL)
    assert delivers("without Redis")
    assert "Redis is away" in log_of(two)
    redis.start()
    for server in (one, two):
        wait_until(lambda: log_of(server).count("Redis is connected") == 2, "Redis to be back")  # noqa: B023
    assert replaces_a_wait()
    assert delivers("with Redis again")


def test_a_restart_of_postgresql_is_a_clear_refusal_and_then_nothing(home, postgres):
    with Server(home / "site", database_url=postgres.new_database()) as server:
        lead, worker = server.agent("lead"), server.agent("worker").join()
        lead.send("before")
        postgres.stop()
        try:
            assert "the database cannot be used just now" in lead.refused("send", text="during")
        finally:
            postgres.start()
        wait_until(lambda: not lead.attempt("history", room="ember").refused, "the server to reconnect")
        assert worker.read().texts == ["before"]


def test_move_takes_a_home_to_postgresql_whole(home, postgres, ember):
    url = postgres.new_database()
    with Server(home / "site") as before:
        claude, codex = before.chat("claude", ember), before.chat("codex", ember)
        codex.claim("src")
        claude.send("Check the caf\u00e9 limiter in src/api.py", to="codex")
        newest = claude.send("To be compacted", to="human")
        cookies = httpx.get(before.sign_in_link()).cookies
        assert "on SQLite" in Server(before.home, database_url=url).cli("serve").stderr
        assert "the server is running" in before.cli("move", env={"MEATPROXY_DATABASE_URL": url}).stderr

    after = Server(before.home, before.port, database_url=url)
    with closing(sqlite3.connect(before.home / "meat-proxy.db", isolation_level=None)) as old:
        old.execute("DELETE FROM rooms_message WHERE id = ?", [newest.id])
        old.execute("UPDATE rooms_agent SET branch = char(97, 0)")
        assert "cannot hold a row of rooms_agent" in after.cli("move").stderr
        old.execute("UPDATE rooms_agent SET branch = 'main'")
    moved = after.cli("move")
    assert "Moved" in moved.stdout, moved.stderr
    with closing(sqlite3.connect(before.home / "meat-proxy.db")) as old, psycopg.connect(url) as new:
        tables = [name for (name,) in new.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")]
        assert len(tables) > 20
        for table in tables:
            count = f"SELECT COUNT(*) FROM {table}"
            assert new.execute(count).fetchone() == old.execute(count).fetchone(), table
    assert "already has rows" in after.cli("move").stderr

    with Server(before.home, before.port):  # As a shim or the login service starts it: with no variables.
        assert codex.read().texts == claude.call("history", query="CAFE api").texts != []
        assert claude.try_edit("src/a.py").refused
        assert codex.send("On it").id > newest.id
        assert "On it" in httpx.get(f"{after.url}/rooms/ember/", cookies=cookies).text
    with psycopg.connect(url) as new:
        assert new.execute("SELECT COUNT(*) FROM rooms_message WHERE text = 'On it'").fetchone() == (1,)


def test_install_replaces_a_server_on_sqlite_and_uninstall_stops_every_process(home, postgres):
    with Server(home / "site") as first, ExitStack() as running:
        running.callback(first.cli, "uninstall")
        done = first.cli("install", env={"MEATPROXY_DATABASE_URL": postgres.new_database()})
        assert "restarted" in done.stdout, done.stderr
        second = running.enter_context(Server(first.home))
        first.agent("lead").send("Hello")
        assert second.agent("worker").read().texts == ["Hello"]
        first.cli("uninstall")
        assert (first.is_up(), second.is_up()) == (False, False)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"listen": "0.0.0.0"}, "needs MEATPROXY_PUBLIC_URL"),
        ({"public_url": "https://example.com/agents"}, "a URL with no path"),
        ({"redis_url": "redis://127.0.0.1:1"}, "Set MEATPROXY_DATABASE_URL too"),
        ({"database_url": "mysql://me:canary@127.0.0.1/meat"}, "starts with postgresql://"),
        ({"database_url": f"postgresql://me:canary@127.0.0.1:{free_port()}/meat"}, "Check that PostgreSQL is running"),
    ],
    ids=["no public URL", "a path", "Redis alone", "another engine", "PostgreSQL down"],
)
def test_a_set_up_that_cannot_work_is_refused_without_showing_a_password(home, settings, cause):
    done = Doors(home / "site", free_port(), **settings).cli("serve")
    assert (done.returncode, cause in done.stderr) == (1, True), done.stderr
    assert "canary" not in done.stderr
    assert "Traceback" not in done.stderr


def test_a_need_has_one_number_and_one_alert_whichever_process_is_asked_or_leads(home, postgres):
    with ExitStack() as running:
        receiver = running.enter_context(Receiver())
        settings = {"database_url": postgres.new_database(), "alerts": receiver.url, "alert_after": 0}
        one, two = (running.enter_context(Server(home / "site", **settings)) for _ in range(2))
        two.agent("first").call("session_ask", text="Merge?")
        looks = [in_background(server.api, "needs") for server in (one, two) * 3]
        assert {look.result().json()["needs"][0]["number"] for look in looks} == {1}
        receiver.wait_for(1)
        one.kill()
        two.agent("second").call("session_ask", text="Deploy?")
        assert [line.split()[0] for alert in receiver.wait_for(2) for line in alert] == ["first", "second"]
