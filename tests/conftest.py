import gc
import threading
from contextlib import nullcontext
from datetime import timedelta

import pytest
from django.conf import settings
from django.db import connection, connections
from django.db.models.signals import post_migrate
from django.utils import timezone
from hypothesis.internal.conjecture import providers

from bridge.hooks import pipeline
from claims.copies import watch
from claims.guard import checks, inspection, trespasses
from meatproxy_site.server import loops
from rooms.core import changes, database, runners
from rooms.home import credentials
from rooms.home.config import config
from rooms.mail import messages
from rooms.mail.drafts import Draft
from rooms.members import directory
from tests.support.machines.engines import PostgreSQL
from tests.support.servers import Doors, Server, new_repository
from tests.support.waiting import PATIENCE, wait_until

pytest_plugins = ["tests.support.clients.plugin"]
# The process holds Django, the server and every test, which the default would walk far too often.
gc.set_threshold(50_000)
# Hypothesis also draws constants from whichever modules happen to be loaded, so a seed alone does not repeat a run.
providers._get_local_constants = providers.Constants


def pytest_collection_modifyitems(items):
    for item in items:
        if {"browser", "server", "probed", "rig"} & set(getattr(item, "fixturenames", ())):
            item.add_marker("slow")
    if config().database_url:  # The others have no database, or a server with its own SQLite file.
        items[:] = [item for item in items if {"db", "transactional_db"} & set(getattr(item, "fixturenames", ()))]


class Site(Doors):
    """The server on a thread of the test's own process, so that the test shares its clock, settings and ORM."""

    def __init__(self, monkeypatch):
        super().__init__(config().home, config().port)
        self._monkeypatch = monkeypatch

    def configure(self, **values):
        for key, value in values.items():
            self._monkeypatch.setenv(f"MEATPROXY_{key.upper()}", str(value))
        config.cache_clear()

    def advance(self, **span):
        """Move the clock, by the arguments of a timedelta."""
        before = timezone.now
        self._monkeypatch.setattr(timezone, "now", lambda: before() + timedelta(**span))
        changes.publish([changes.EVERYTHING])

    def say_as_human(self, room, text, to="", name="sam"):
        return messages.post_as_human(name, directory.open_room(directory.address_of(str(room))), Draft(text, to))


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    """The site's own database, where a management command in a child process finds it too."""
    credentials.create_home()
    default = settings.DATABASES["default"]
    default.setdefault("TEST", {})["NAME"] = str(default["NAME"])
    with PostgreSQL(default["PORT"]) if config().database_url else nullcontext():
        yield


def clean_up_quickly():
    """PostgreSQL's TRUNCATE, and making the permissions again, would each take longer than most tests."""
    connection.ops.sql_flush = lambda style, tables, **_: [f'DELETE FROM "{table}"' for table in tables]
    post_migrate.disconnect(dispatch_uid="django.contrib.auth.management.create_permissions")


@pytest.fixture(scope="session")
def site_thread(django_db_setup, django_db_blocker):
    django_db_blocker.unblock()  # For good: the server's background tasks also run between tests.
    clean_up_quickly()
    from meatproxy_site.server import serving

    ready = threading.Event()
    threading.Thread(target=serving.run, args=[ready.set], kwargs={"signal_handlers": False}, daemon=True).start()
    assert ready.wait(60)
    yield
    for task in loops._running:  # Or they would go on calling a database that is gone.
        task.get_loop().call_soon_threadsafe(task.cancel)
    wait_until(lambda: all(task.done() for task in loops._running), "the background tasks to end")
    from meatproxy_site.board import live

    for thread in (database._thread, database._reader, live._thread):
        thread.submit(connections.close_all).result()


@pytest.fixture
def emptied():
    """Set once the tables have been emptied, which happens between this fixture's teardown and the site's."""
    event = threading.Event()
    yield event
    event.set()


@pytest.fixture
def site(site_thread, emptied, transactional_db):
    with pytest.MonkeyPatch.context() as monkeypatch:
        yield (site := Site(monkeypatch))
    runners.stop_all()
    # Until it has hung up, a runner would take the next test's request.
    if runner := runners._running.pop("runwindows", None):
        wait_until(lambda: runner.poll() is not None and not runners._asking["runwindows", False], "the runner to end")
    # One that was run by hand would keep the next test's runner from its jobs.
    wait_until(lambda: not runners._asking["runbridge", True], "the hand-run runner to hang up")
    runners._by_hand_until.clear()
    (site.home / "config.toml").unlink(missing_ok=True)
    config.cache_clear()
    trespasses._calls.clear()  # A call that this test left running would be a suspect in the next.
    # A background task's query could deadlock with the emptying, so the database's thread is kept busy meanwhile.
    held = threading.Event()
    database._thread.submit(lambda: (held.set(), emptied.wait()))
    held.wait()


@pytest.fixture
def server(home):
    with Server(home / ".meat-proxy") as running:
        yield running


@pytest.fixture
def ember(home):
    """A git repository with src/a.py, src/b.py and README.md."""
    return new_repository(home / "code" / "ember")


@pytest.fixture
def patient_guard(monkeypatch):
    """On a busy machine its deadlines would decide what it says. A test of being late sets its own."""
    monkeypatch.setattr(inspection, "PATIENCE_S", PATIENCE)
    monkeypatch.setattr(checks, "INSPECTING_S", PATIENCE)
    monkeypatch.setattr(pipeline, "LATE_S", PATIENCE)
    monkeypatch.setattr(watch, "HOOK_PATIENCE_S", PATIENCE)


@pytest.fixture
def claude(site, ember, patient_guard):
    return site.chat("claude", ember)


@pytest.fixture
def codex(site, ember, patient_guard):
    return site.chat("codex", ember)
