"""How the rules reach the database: one writer at a time, and never on the event loop."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import copy_context
from functools import partial
from typing import Any, ParamSpec, TypeVar

from django import db
from django.db import connection, connections, transaction
from django.db.models import Model, QuerySet

from rooms.home import faults
from rooms.storage import watch

P = ParamSpec("P")
T = TypeVar("T")
Row = TypeVar("Row", bound=Model)
logger = logging.getLogger(__name__)

# Any number will do that nothing else in the database locks.
WRITE_LOCK = 0x6D656174
# Longer than a write waits for the lock.
CLOSING_S = 6
# One thread and so one connection, however many calls are parked.
_thread = ThreadPoolExecutor(max_workers=1, thread_name_prefix="database")
_reader = ThreadPoolExecutor(max_workers=1, thread_name_prefix="reader")
# A read takes a millisecond. After this long the database is away, and the guard goes by what it last saw.
READ_S = 1.5
_overdue: Future[Any] | None = None


@contextmanager
def write() -> Iterator[None]:
    """One short transaction that holds the write lock from its start. Inside another, it is part of that one."""
    if connection.in_atomic_block:
        yield
        return
    with transaction.atomic():
        if connection.vendor == "postgresql":
            # SQLite's one writer, for every process. It also makes ids rise in the order of their commits.
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [WRITE_LOCK])
        yield


def store(row: Model, **values: object) -> None:
    """Set these fields, on the instance and in its row, and no others."""
    for name, value in values.items():
        setattr(row, name, value)
    type(row)._default_manager.filter(pk=row.pk).update(**values)


def sole(matching: QuerySet[Row]) -> Row | None:
    """The row with a unique key, if there is one. `first` would sort, which costs Django a third of the query."""
    return next(iter(matching), None)


@contextmanager
def unsynced() -> Iterator[None]:
    """Around a write that promises nobody anything, so that it need not wait for the disk. A power cut may undo it."""
    if connection.vendor != "sqlite" or connection.in_atomic_block:
        yield
        return
    connection.ensure_connection()
    (sqlite := connection.connection).execute("PRAGMA synchronous=NORMAL")
    try:
        yield
    finally:
        if connection.connection is sqlite:
            sqlite.execute("PRAGMA synchronous=FULL")


def at_the_end(work: Callable[[], None]) -> None:
    """Once the event loop has stopped. If the database cannot be used, it is left undone."""
    wait([_thread.submit(_guarded, work)], timeout=CLOSING_S)


def close() -> None:
    """At the server's end, once the work in hand is done."""
    wait([thread.submit(connections.close_all) for thread in (_thread, _reader)], timeout=CLOSING_S)
    watch.stop()


def in_database(work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> asyncio.Future[T]:
    """Run a function that uses the ORM, from async code. It must not wait on a person, socket or process."""
    return asyncio.get_running_loop().run_in_executor(
        _thread, copy_context().run, _guarded, partial(work, *args, **kwargs)
    )


async def in_reader(work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """The same for a function that only reads. It is answered while a write waits for the lock, or refused soon."""
    global _overdue
    if not _overdue or _overdue.done():
        job = _reader.submit(_guarded, partial(work, *args, **kwargs))
        with suppress(TimeoutError):
            async with asyncio.timeout(READ_S):
                return await asyncio.wrap_future(job)
        _overdue = job if job.running() else _overdue
    raise faults.Unavailable("it does not answer", "Try again.")


def _guarded(work: Callable[[], T]) -> T:
    watch.refuse_if_faulty()
    try:
        result = work()
    except (db.IntegrityError, db.ProgrammingError):
        raise
    except db.Error as error:
        logger.warning("Database error: %s", error)
        connection.close()  # The next call starts from a fresh connection.
        raise watch.explain(error) from error
    watch.refuse_if_faulty()  # What went into a deleted file is not stored.
    return result
