"""A request as a job of `runwindows`: opening its window, starting its command, and how each can end."""

import asyncio
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from rooms import clock
from rooms.core import changes, runners
from rooms.core.jobs import Kind
from rooms.home.refused import Refused
from rooms.members.callers import Caller
from secrets_gate import requests, windows
from secrets_gate.models import SecretRequest
from secrets_gate.runwindows import VERB

Status = SecretRequest.Status


def _in(*statuses: str) -> QuerySet[SecretRequest]:
    return SecretRequest.objects.filter(status__in=statuses)


def start(job: SecretRequest) -> bool:
    """Recorded before the command starts, and only once. False if the request was denied or lost in the meantime."""
    changes.announce(requests.TOPIC)
    return bool(_in(Status.ASKING).filter(pk=job.pk).update(status=Status.RUNNING, approved_at=clock.now()))


def finish(job: SecretRequest, status: Status, detail: str = "", text: str = "") -> None:
    """The window closed and no command was started."""
    output = requests.shared(text) if status == Status.ANSWERED else ""
    requests.close(_in(Status.ASKING).filter(pk=job.pk), status, detail, output=output)


def finish_command(
    job: SecretRequest,
    status: Status,
    detail: str = "",
    exit_code: int | None = None,
    timed_out: bool = False,
    output: str = "",
) -> None:
    """A late report replaces `unknown`: the attendant outlived its runner."""
    unreported = _in(Status.RUNNING, Status.UNKNOWN).filter(pk=job.pk, exit_code=None)
    requests.close(unreported, status, detail, exit_code=exit_code, timed_out=timed_out, output=output)


def fail(job: SecretRequest, reason: str = "") -> None:
    """Its attendant or its runner is gone. Nothing is ever run again."""
    requests.close(_in(Status.ASKING).filter(pk=job.pk), Status.WORKER_STOPPED)
    requests.close(_in(Status.RUNNING).filter(pk=job.pk), Status.UNKNOWN)


class Windows(Kind[SecretRequest]):
    verb = VERB
    model = SecretRequest
    topic = requests.TOPIC
    outlives_server = False
    reports = {"start": start, "finish": finish, "finish-command": finish_command, "fail": fail}

    def waiting(self) -> QuerySet[SecretRequest]:
        """The oldest request, unless a window is open."""
        return SecretRequest.objects.none() if _in(Status.ASKING).exists() else _in(Status.QUEUED).order_by("pk")[:1]

    def held(self) -> QuerySet[SecretRequest]:
        return _in(Status.ASKING, Status.RUNNING)

    def taken(self, job: SecretRequest) -> None:
        _in(Status.QUEUED).filter(pk=job.pk).update(status=Status.ASKING, asked_at=clock.now())
        changes.announce(requests.TOPIC)

    def order(self, job: SecretRequest) -> dict[str, Any]:
        return {"id": job.pk, "question": job.shown, "surroundings": requests.surroundings(job.chat)}

    def lost(self, job: SecretRequest) -> None:
        fail(job)

    def not_started(self, job: SecretRequest, reason: str) -> None:
        """Those in line behind it would fare no better."""
        requests.close(_in(Status.QUEUED), Status.WORKER_STOPPED, reason)

    def recover(self, server_started: datetime) -> None:
        """Windows close when the server goes. A command may run on, and its attendant reports to this server."""
        requests.close(requests.unanswered().filter(created_at__lt=server_started), Status.SERVER_STOPPED)

    def tend(self) -> None:
        requests.forget_old_results()
        # Nobody is asked for a secret on behalf of a chat that has ended.
        for request in requests.unanswered().filter(chat__ended_at__isnull=False, shown__kind="secret"):
            requests.withdraw(request.reply_id)


async def require_window(caller: Caller) -> None:
    """Refuse at once when no window can open. A runner that a person started has checked its own screen."""
    if runners.is_run_by_hand(VERB):
        return
    chat = requests.surroundings(caller.chat)
    if obstacles := await asyncio.to_thread(lambda: windows.obstacles(windows.on_screen_of(chat))):
        raise no_window(obstacles)


def no_window(obstacles: str) -> Refused:
    return Refused(
        f"no window can open for the human ({obstacles}). Ask them to run `meat-proxy runwindows` inside tmux or a "
        "graphical session, then call again. Do not ask for a secret in the chat."
    )
