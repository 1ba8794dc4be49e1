"""Alerts, from a server of its own to a local HTTP receiver."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from rooms import clock
from rooms.home.config import load
from rooms.needs.alerts import outbox
from tests.support.isolation import free_port
from tests.support.receiver import PASSWORD, TOKEN, Receiver
from tests.support.servers import DATABASE, Doors, Server
from tests.support.waiting import wait_until


@pytest.fixture
def receiver():
    with Receiver() as running:
        yield running


def ask(server, name, text="Drop the users table?"):
    server.agent(name).call("session_ask", text=text, options=["Drop it", "Keep it"])


def asks(name):
    return f"{name} in ember asks you a question [ask]"


def logs_of(server):
    return "".join(file.read_text() for file in [server.output, *server.home.glob("*.log")])


def checks_of(server):
    rows = json.loads(server.cli("status", "--json", env={"MEATPROXY_ALERTS": ""}).stdout)["checks"]
    return [(row["state"], row["detail"]) for row in rows if row["name"] == "alerts"]


@pytest.mark.slow
def test_a_need_is_alerted_once_across_kills_of_the_server(home, receiver):
    with Server(home / ".meat-proxy", alerts=receiver.url, alert_after=3600) as server:
        ask(server, "codex")
        server.kill()
        receiver.may_answer.clear()
        server.settings["MEATPROXY_ALERT_AFTER"] = "1"
        server.start()
        assert receiver.wait_for(1) == [[asks("codex")]]
        server.kill()  # Before it has heard that the alert arrived.
        receiver.may_answer.set()
        ask(server.start(), "claude")
        assert receiver.wait_for(2) == [[asks("codex")], [asks("claude")]]
    assert receiver.taken[0]["title"] == "Meat Proxy: codex in ember asks you a question"
    assert receiver.taken[0]["message"].endswith(f"\n{server.url}/needs-you/")
    assert "Drop" not in json.dumps(receiver.taken)


@pytest.mark.slow
def test_a_kill_during_a_retry_loses_no_alert(home, receiver):
    receiver.status = 503
    with Server(home / ".meat-proxy", alerts=receiver.url, alert_after=1) as server:
        ask(server, "codex")
        wait_until(lambda: "tried again" in logs_of(server), "the first failure")
        receiver.may_answer.clear()
        before = receiver.attempts
        wait_until(lambda: receiver.attempts > before, "another attempt")
        server.kill()
        receiver.status = 200
        receiver.may_answer.set()
        server.start()
        receiver.wait_for(1)
        wait_until(lambda: checks_of(server)[0][0] == "ok", "status to recover")
        server.kill()
        ask(server.start(), "claude")
        assert receiver.wait_for(2) == [[asks("codex")], [asks("claude")]]


def test_a_need_with_an_old_cause_must_itself_last(site, claude):
    arrivals = outbox.Arrivals()
    claude.join().prompt("go")
    site.agent("lead", claude.room).send("And then this", to="claude")
    site.advance(minutes=3)
    assert outbox.next_batches(["phone"], arrivals) == {}

    claude.end()

    batch = outbox.next_batches(["phone"], arrivals)["phone"]
    assert [need.kind for need in batch.needs] == ["unheard"]
    assert batch.send_at > clock.now()
    site.advance(seconds=60)
    assert outbox.next_batches(["phone"], arrivals)["phone"].send_at <= clock.now()


@pytest.mark.slow
def test_a_failing_or_hung_service_is_retried_and_shown_and_holds_up_no_other(home, receiver):
    with Receiver() as hung, Receiver() as sound:
        receiver.status = 503
        hung.may_answer.clear()
        urls = f"{receiver.url}, {hung.url}?rto=3600 {sound.url}"
        with Server(home / ".meat-proxy", alerts=urls, alert_after=0) as server:
            ask(server, "codex")
            sound.wait_for(1)
            wait_until(lambda: receiver.attempts >= 2, "a second attempt")
            state, detail = checks_of(server)[0]
            assert (state, detail.partition(": ")[2]) == ("fail", "it answered HTTP 503 Service Unavailable")
            said = [server.cli("status"), server.cli("alerts")]
            assert [done.returncode for done in said] == [1, 1]

            receiver.status = 200
            assert receiver.wait_for(1) == sound.wait_for(1) == [[asks("codex")]]
            wait_until(lambda: checks_of(server)[0][0] == "ok", "status to recover")
            assert (hung.attempts, server.stop()) == (1, 0)
    with closing(sqlite3.connect(server.home / DATABASE)) as database:
        stored = "".join(database.iterdump())
    logs = logs_of(server)
    assert "An alert to JSON (URL 1) failed" in logs
    for text in (stored, logs, *(done.stdout + done.stderr for done in said)):
        assert PASSWORD not in text
        assert TOKEN not in text


def test_a_burst_is_one_alert_and_a_need_that_ends_sooner_is_none(site):
    arrivals = outbox.Arrivals()

    def coming():
        batch = outbox.next_batches(["phone"], arrivals).get("phone")
        return batch and ([need.agent.name for need in batch.needs], batch.send_at <= clock.now())

    for name in ("a", "b", "c"):
        ask(site, name)
        site.advance(seconds=2)
    site.advance(seconds=30)
    ask(site, "later")
    site.agent("b").call("session_ask", text="")
    assert coming() == (["a", "c"], False)
    site.advance(seconds=30)
    assert coming() == (["a", "c"], True)

    taken = outbox.take("phone", outbox.next_batches(["phone"], arrivals)["phone"].needs)
    assert outbox.alert_of(taken) == (
        "Meat Proxy: 2 things need you",
        f"{asks('a')}\n{asks('c')}\n{site.url}/needs-you/",
    )
    assert coming() == (["later"], False)
    site.agent("later").call("session_ask", text="")
    assert coming() is None


@pytest.mark.slow
def test_a_test_alert_goes_by_the_servers_setting_or_by_one_that_it_lacks(home, receiver):
    alone = Doors(home / ".meat-proxy", free_port())
    assert "no alerts are set up" in alone.cli("alerts", "--test").stderr
    tried = alone.cli("alerts", "--test", env={"MEATPROXY_ALERTS": receiver.url})
    assert (tried.returncode, "no running server has" in tried.stdout, len(receiver.taken)) == (0, True, 1)

    with Server(home / ".meat-proxy", alerts=receiver.url) as server:
        assert server.cli("alerts", "--test").stdout == "Sent to JSON (URL 1).\n"
        receiver.status = 401
        refused = server.cli("alerts", "--test", env={"MEATPROXY_ALERTS": ""})
        assert (refused.returncode, refused.stdout) == (1, "JSON (URL 1) failed: it answered HTTP 401 Unauthorized.\n")
    assert [alert["title"] for alert in receiver.taken] == ["Meat Proxy: a test"] * 2


@pytest.mark.parametrize(
    ("verb", "variable", "value", "told"),
    [
        ("serve", "ALERTS", f"ntfy://topic nosuch://{PASSWORD}@host", "URL 2 of the alerts setting"),
        ("install --dry-run", "ALERTS", f"tgram://{PASSWORD}", "URL 1 of the alerts setting"),
        ("alerts --test", "ALERTS", f"example.com/{PASSWORD}", "MEATPROXY_ALERTS must be Apprise URLs"),
        ("status", "ALERTS", f"slack://{PASSWORD}", "URL 1 of the alerts setting"),
        ("serve", "ALERT_AFTER", "1m", "MEATPROXY_ALERT_AFTER must be a whole number"),
        ("serve", "ALERT_AFTER", "9" * 30, "MEATPROXY_ALERT_AFTER must be a whole number"),
    ],
)
def test_a_bad_setting_is_refused_without_its_credentials(home, verb, variable, value, told):
    done = Doors(home / ".meat-proxy", free_port()).cli(*verb.split(), env={f"MEATPROXY_{variable}": value})
    said = done.stdout + done.stderr
    assert (done.returncode, told in said, PASSWORD in said) == (1, True, False)


def test_a_dry_run_of_install_shows_no_url(home):
    doors = Doors(home / ".meat-proxy", free_port(), alerts=f"ntfy://{TOKEN}")
    shown = doors.cli("install", "--dry-run", "--no-service").stdout
    assert ("alerts = <hidden>" in shown, TOKEN in shown) == (True, False)


@pytest.mark.parametrize("between", [",", " ", ", ", "\r\n", "\u00a0"])
def test_urls_are_told_apart_however_they_are_separated(home, between):
    urls = ("mailto://me:pw@example.com?to=a@example.com,b@example.com", "ntfy://topic")
    settings = {"MEATPROXY_HOME": str(home), "MEATPROXY_ALERTS": f" {between.join(urls)},"}
    assert load(settings).alerts == urls


def test_a_server_without_alerts_does_not_load_the_library():
    loads = (
        "import django, sys; django.setup(); import meatproxy_site.asgi, meatproxy_site.server.loops; "
        "from meatproxy_site.api import alerts; from rooms.needs.alerts import services; "
        "assert services.configured() == []; sys.exit('apprise' in sys.modules)"
    )
    settings = "import os; os.environ['DJANGO_SETTINGS_MODULE'] = 'meatproxy_site.settings'; "
    subprocess.run([sys.executable, "-I", "-c", settings + loads], check=True)
