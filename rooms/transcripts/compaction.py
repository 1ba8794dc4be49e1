"""Moving old messages out of the database and into a file. Nothing is deleted until all of it is on disk."""

import re
import time
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from rooms import clock
from rooms.core.database import write
from rooms.home.config import config
from rooms.home.refused import Refused
from rooms.models import Delivery, Exchange, Message, Room
from rooms.storage import disk
from rooms.transcripts import exports

UNITS = {"s": "seconds", "min": "minutes", "h": "hours", "d": "days", "w": "weeks"}


class Outcome(NamedTuple):
    moved: int
    # Old enough, but still waiting in an inbox.
    spared: int
    file: Path | None = None


def cutoff_of(written: str) -> datetime:
    """An age such as `30d` or `2 weeks`, or a date, which is in UTC unless it says otherwise."""
    with suppress(ValueError, OverflowError):
        if age := re.fullmatch(r"(\d+(?:\.\d+)?)\s*([a-z]+)", written.strip().lower()):
            for short, unit in UNITS.items():
                if age[2] in (short, unit, unit[:-1]):
                    return clock.now() - timedelta(**{unit: float(age[1])})
            if age[2] == "m":
                raise Refused(f"{written.strip()} could be minutes or months. Write minutes as 90min, months as 90d.")
        return clock.parse(written)
    raise Refused(f"--before must be an age, such as 12h, 30d or 8w, or a date, such as 2026-01-31, not {written!r}.")


def preview(cutoff: datetime, room: Room | None) -> Outcome:
    old = _old(cutoff, room)
    return Outcome(old.filter(~_is_unread()).count(), old.filter(_is_unread()).count())


def compact(cutoff: datetime, room: Room | None) -> Outcome:
    due = _old(cutoff, room).filter(~_is_unread())
    if not due.exists():
        return preview(cutoff, room)
    file, saved = _save(due)
    moved = sum(map(_delete, saved))
    return Outcome(moved, preview(cutoff, room).spared, file)


def _old(cutoff: datetime, room: Room | None) -> QuerySet[Message]:
    return (room.messages if room else Message.objects).filter(created_at__lt=cutoff)


def _is_unread() -> Q:
    waiting = Delivery.objects.filter(message=OuterRef("pk"), state__in=Delivery.UNREAD)
    return Q(Exists(waiting)) & (Q(expires_at=None) | Q(expires_at__gt=clock.now()))


def _save(due: QuerySet[Message]) -> tuple[Path, list[list[int]]]:
    """Returns the file, with the ids that it holds, in batches."""
    folder, saved = config().home / "archive", []
    file = folder / f"transcript-{clock.now():%Y%m%d-%H%M%S-%f}.jsonl"
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        with disk.replacing(file) as output:
            for batch in exports.batches(due):
                output.writelines(exports.as_json_line(message).encode() for message in batch)
                saved.append([message.pk for message in batch])
        disk.sync_names(folder, folder.parent)
    except OSError as error:
        raise Refused(f"cannot write to {folder}: {error.strerror}. Nothing was deleted. Put that right.") from None
    return file, saved


def _delete(ids: list[int]) -> int:
    started = time.monotonic()
    with write():
        # A newcomer may have been queued one of these since it was saved.
        due = Message.objects.filter(~_is_unread(), pk__in=ids)
        exchanges = set(due.values_list("exchange_id", flat=True))
        deleted = due.delete()[1].get(Message._meta.label, 0)
        Exchange.objects.filter(pk__in=exchanges, closed_at__isnull=False, messages=None).delete()
    time.sleep(time.monotonic() - started)  # SQLite has no queue for its write lock: leave the server half of the time.
    return deleted
