"""Moving old messages and finished tasks into a file. Nothing is deleted until all of it is on disk."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from django.db.models import Exists, OuterRef, Q, QuerySet

from rooms import clock
from rooms.core.database import write
from rooms.home.config import config
from rooms.home.refused import Refused
from rooms.models import Delivery, Exchange, Message, Room, Task
from rooms.storage import disk
from rooms.transcripts import exports

UNITS = {"s": "seconds", "min": "minutes", "h": "hours", "d": "days", "w": "weeks"}


class Outcome(NamedTuple):
    moved: int
    # Old enough, but still waiting in an inbox.
    spared: int
    file: Path | None = None
    tasks: int = 0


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
    return Outcome(
        old.filter(~_is_unread()).count(), old.filter(_is_unread()).count(), tasks=_finished(cutoff, room).count()
    )


def compact(cutoff: datetime, room: Room | None) -> Outcome:
    due, finished = _old(cutoff, room).filter(~_is_unread()), _finished(cutoff, room)
    if not (due.exists() or finished.exists()):
        return preview(cutoff, room)
    file, saved, saved_tasks = _save(due, finished)
    moved = sum(map(_delete, saved))
    tasks = sum(_delete_tasks(finished.filter(pk__in=ids)) for ids in saved_tasks)
    return Outcome(moved, preview(cutoff, room).spared, file, tasks)


def _old(cutoff: datetime, room: Room | None) -> QuerySet[Message]:
    return (room.messages if room else Message.objects).filter(created_at__lt=cutoff)


def _finished(cutoff: datetime, room: Room | None) -> QuerySet[Task]:
    """Not one that an unfinished task comes after."""
    followers = Task.objects.unfinished().filter(after=OuterRef("pk"))
    return (room.tasks if room else Task.objects).filter(~Exists(followers), finished_at__lt=cutoff)


def _is_unread() -> Q:
    waiting = Delivery.objects.filter(message=OuterRef("pk"), state__in=Delivery.UNREAD)
    return Q(Exists(waiting)) & (Q(expires_at=None) | Q(expires_at__gt=clock.now()))


def _save(due: QuerySet[Message], finished: QuerySet[Task]) -> tuple[Path, list[list[int]], list[list[int]]]:
    """Returns the file, with the ids of the messages and of the tasks that it holds, in batches."""
    folder, saved, saved_tasks = config().home / "archive", [], []
    file = folder / f"transcript-{clock.now():%Y%m%d-%H%M%S-%f}.jsonl"
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        with disk.replacing(file) as output:
            for batch in exports.batches(due):
                output.writelines(exports.as_json_line(message).encode() for message in batch)
                saved.append([message.pk for message in batch])
            for tasks in exports.task_batches(finished):
                output.writelines(exports.task_as_json_line(task).encode() for task in tasks)
                saved_tasks.append([task.pk for task in tasks])
        disk.sync_names(folder, folder.parent)
    except OSError as error:
        raise Refused(f"cannot write to {folder}: {error.strerror}. Nothing was deleted. Put that right.") from None
    return file, saved, saved_tasks


def _delete(ids: list[int]) -> int:
    with _short_write():
        # A newcomer may have been queued one of these since it was saved.
        due = Message.objects.filter(~_is_unread(), pk__in=ids)
        exchanges = set(due.values_list("exchange_id", flat=True))
        deleted = due.delete()[1].get(Message._meta.label, 0)
        Exchange.objects.filter(pk__in=exchanges, closed_at__isnull=False, messages=None).delete()
    return deleted


def _delete_tasks(tasks: QuerySet[Task]) -> int:
    with _short_write():
        return tasks.delete()[1].get(Task._meta.label, 0)


@contextmanager
def _short_write() -> Iterator[None]:
    started = time.monotonic()
    with write():
        yield
    time.sleep(time.monotonic() - started)  # SQLite has no queue for its write lock: leave the server half of the time.
