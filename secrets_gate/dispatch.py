"""A request as workers meet it: taking it, starting its command, reporting, and being lost."""

import json
from datetime import datetime, timedelta
from typing import Any

from django.db.models import QuerySet

from rooms import clock
from rooms.core import changes
from rooms.core.database import write
from secrets_gate import requests
from secrets_gate.models import SecretRequest

Status = SecretRequest.Status

NUDGE = "window-worker"  # A topic: the hand-run worker has left, so the server's own may take the next request.
WATCH_S = 3  # A worker shows that it is alive this often.
LEASE = timedelta(seconds=20)  # Several missed signs, so that a loaded machine is not taken for a dead worker.


def _in(*statuses: str) -> QuerySet[SecretRequest]:
    return SecretRequest.objects.filter(status__in=statuses)


def next_in_line() -> SecretRequest | None:
    """The oldest request, unless a window is open."""
    return None if _in(Status.ASKING).exists() else _in(Status.QUEUED).order_by("pk").first()


def take() -> dict[str, Any] | None:
    if not next_in_line():
        return None
    with write():
        if not (request := next_in_line()):
            return None
        now = clock.now()
        if not _in(Status.QUEUED).filter(pk=request.pk).update(status=Status.ASKING, asked_at=now, heard_at=now):
            return None
        changes.announce(requests.TOPIC)
    return {"id": request.pk, "question": request.shown, "surroundings": requests.surroundings(request.chat)}


def hear(pk: int) -> None:
    _in(Status.ASKING, Status.RUNNING).filter(pk=pk).update(heard_at=clock.now())


def is_over(pk: int) -> bool:
    return not _in(*SecretRequest.OPEN).filter(pk=pk).exists()


def start(pk: int) -> bool:
    """Recorded before the command starts, and only once. False if the request was denied or lost in the meantime."""
    with write():
        changes.announce(requests.TOPIC)
        now = clock.now()
        return bool(_in(Status.ASKING).filter(pk=pk).update(status=Status.RUNNING, approved_at=now, heard_at=now))


def finish(pk: int, status: str, detail: str, text: str) -> None:
    """The window closed and no command was started."""
    output = requests.shared(text) if status == Status.ANSWERED else ""
    requests.close(_in(Status.ASKING).filter(pk=pk), status, detail, output=output)


def finish_command(
    pk: int, status: str, detail: str = "", exit_code: int | None = None, timed_out: bool = False, **streams: str
) -> None:
    """A late report replaces `unknown`: the worker outlived the server, or the machine slept."""
    requests.close(
        _in(Status.RUNNING, Status.UNKNOWN).filter(pk=pk, exit_code=None),
        status,
        detail,
        exit_code=exit_code,
        timed_out=timed_out,
        output="" if exit_code is None else json.dumps(streams),
    )


def lose(lost: QuerySet[SecretRequest]) -> None:
    """Their worker is gone. Nothing is ever run again."""
    requests.close(lost.filter(status=Status.ASKING), Status.WORKER_STOPPED)
    requests.close(lost.filter(status=Status.RUNNING), Status.UNKNOWN)


def recover(server_started: datetime) -> None:
    """Windows close when the server goes. A command may have run on, so its worker gets time to report."""
    requests.close(requests.unanswered().filter(created_at__lt=server_started), Status.SERVER_STOPPED)
    renew_leases()


def renew_leases() -> None:
    """Time in which the server could not listen is not held against a worker."""
    _in(Status.ASKING, Status.RUNNING).update(heard_at=clock.now())


def sweep(last_sweep: datetime) -> bool:
    """End the requests whose worker or chat is gone. True while any is still open."""
    if not _in(*SecretRequest.OPEN).exists():
        return False
    now = clock.now()
    if now - last_sweep > LEASE / 2:  # The machine slept, perhaps with half of a draft in a window.
        renew_leases()
    lose(SecretRequest.objects.filter(heard_at__lt=now - LEASE))
    orphans = requests.unanswered().filter(chat__ended_at__isnull=False, shown__kind="secret")
    for reply_id in orphans.values_list("reply_id", flat=True):
        requests.withdraw(reply_id)
    return True


def give_up_on_worker() -> None:
    detail = "The window worker did not start. The human can find the reason in workers.log, in Meat Proxy's home."
    requests.close(_in(Status.QUEUED), Status.WORKER_STOPPED, detail)
