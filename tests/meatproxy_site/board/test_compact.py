import json
import shutil
from datetime import UTC, datetime, timedelta

import pytest
from django.db.models import F

from rooms import clock
from rooms.home.refused import Refused
from rooms.models import Delivery, Exchange, Message
from rooms.transcripts import compaction, exports


@pytest.fixture
def archive(site):
    shutil.rmtree(site.home / "archive", ignore_errors=True)  # The site's home outlasts a test.
    return site.home / "archive"


@pytest.fixture
def worker(site):
    """Forty days ago: a closed exchange, a message that expired unread, one still unread, and one in another room."""
    lead, worker = site.agent("lead").join(), site.agent("worker").join()
    lead.send("réad\u2028long ago"), lead.send("DONE"), worker.read()
    lead.send("expired", expires_s=1), lead.send("unread")
    site.agent("loner", "other").send("elsewhere")
    Message.objects.update(**{field: F(field) - timedelta(days=40) for field in ("created_at", "expires_at")})
    worker.send("recent")
    return worker


def kept():
    return list(Message.objects.order_by("pk").values_list("text", flat=True))


def test_compact_saves_then_deletes_and_spares_unread_mail(site, worker, archive):
    dry = site.cli("compact", "--before", "30d", "--dry-run")
    assert dry.stdout.startswith("Would move 4 messages from before ")
    assert (len(kept()), archive.exists()) == (6, False)

    done = site.cli("compact", "--before", "30d", "--room", "#Ember")
    [file] = archive.iterdir()
    assert done.stdout.startswith("Moved 3 messages")
    assert done.stdout.endswith(f" to {file}\n1 unread message stays.\n")
    assert file.stat().st_mode & 0o777 == 0o600
    rows = [json.loads(line) for line in file.read_text().splitlines()]
    assert [(row["room"], row["text"]) for row in rows] == [
        ("ember", text) for text in ("réad\u2028long ago", "DONE", "expired")
    ]
    assert kept() == ["unread", "elsewhere", "recent"]
    assert not Exchange.objects.exclude(closed_at=None).exists()
    assert worker.read().texts == ["unread"]
    assert worker.call("history", query="long").texts == []


def test_nothing_is_deleted_if_the_file_cannot_be_made_whole(worker, archive, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(Refused, match=r"No space left on device\. Nothing was deleted"):
        compaction.compact(clock.now(), None)
    assert (len(kept()), list(archive.iterdir())) == (6, [])


def test_a_message_that_is_queued_again_while_the_file_is_written_stays(worker, archive, monkeypatch):
    def line_then_queue(message, line=exports.as_json_line):
        Delivery.objects.filter(message__text="DONE").update(state="queued")
        return line(message)

    monkeypatch.setattr(exports, "as_json_line", line_then_queue)
    monkeypatch.setattr(exports, "BATCH", 2)
    assert compaction.compact(compaction.cutoff_of("30d"), None).moved == 3
    assert kept() == ["DONE", "unread", "recent"]


def test_a_home_that_was_never_served_is_refused(site, home):
    result = site.cli(
        "compact", "--before", "30d", env={"MEATPROXY_HOME": str(home / "new"), "MEATPROXY_DATABASE_URL": ""}
    )
    assert (result.returncode, "run `meat-proxy serve` first" in result.stderr) == (1, True)


@pytest.mark.parametrize("written", ["14d", " 14D ", "14 days", "2w", "2 Weeks", "336h", "20160min"])
def test_an_age_may_be_written_as_people_write_it(written):
    assert round((clock.now() - compaction.cutoff_of(written)) / timedelta(hours=1)) == 14 * 24


def test_a_date_is_in_utc_unless_it_says_otherwise():
    midnight = datetime(2026, 1, 31, tzinfo=UTC)
    assert compaction.cutoff_of("2026-01-31") == compaction.cutoff_of("2026-01-31T02:00+02:00") == midnight


@pytest.mark.parametrize("written", ["", "30", "-1d", "3m", "3 months", "01/02/2026", "99999999999999d"])
def test_an_unclear_age_is_refused_with_an_example(written):
    with pytest.raises(Refused, match=r"0d"):
        compaction.cutoff_of(written)
