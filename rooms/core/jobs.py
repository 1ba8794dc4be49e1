"""Work that the server hands to a runner, a process of its own: who has each job, and what happens if that one dies.

To add a kind of job, subclass `Kind`, list it in `meatproxy_site/api/runners.py`, and give it a verb that runs
`rooms.home.runner.Runner`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any, Generic, TypeVar

from django.db import models

from rooms.core.database import store, write
from rooms.home import processes


class RunnerJob(models.Model):
    runner_pid = models.PositiveIntegerField(null=True, blank=True)
    runner_started = models.FloatField(null=True, blank=True)  # A pid alone may have passed to another process.

    class Meta:
        abstract = True


J = TypeVar("J", bound=RunnerJob)


class Kind(ABC, Generic[J]):
    verb: str  # Its runner is `meat-proxy VERB --exit-when-idle`.
    model: type[J]
    topic: str  # Announced whenever one of these jobs changes.
    outlives_server: bool  # Whether its runner is left to work when the server stops.
    # What a runner may report, as functions of the job and the details. They run inside `write()`, and must ignore a
    # late or repeated report. One is `fail(job, reason)`, which the runner sends if its work raises.
    reports: Mapping[str, Callable[..., Any]]

    @abstractmethod
    def waiting(self) -> models.QuerySet[J]:
        """The jobs that a runner may take now."""

    @abstractmethod
    def held(self) -> models.QuerySet[J]:
        """The unfinished jobs that runners have."""

    @abstractmethod
    def taken(self, job: J) -> None:
        """Move the job from `waiting` to `held`. This is committed before its runner hears of it."""

    @abstractmethod
    def order(self, job: J) -> dict[str, Any]:
        """What the runner is told, with the job's `id`."""

    @abstractmethod
    def lost(self, job: J) -> None:
        """Its runner died, at any point of the work. Nothing that may have been done is done again."""

    @abstractmethod
    def not_started(self, job: J, reason: str) -> None:
        """No runner came for it."""

    def recover(self, server_started: datetime) -> None:
        """Optional: deal with the jobs that an earlier server left."""

    def tend(self) -> None:
        """Optional: its own checks. They run at each change, hourly, and every second while a job is unfinished."""


def take(kind: Kind[Any], pid: int, started: float, holding: list[int], *, new: bool) -> dict[str, list[Any]] | None:
    """The runner's orders and the jobs that it should let go of, if there are any. It gets `new` ones, or none."""
    if new and kind.waiting().exists():
        with write():
            for job in kind.waiting():
                store(job, runner_pid=pid, runner_started=started)
                kind.taken(job)
    held = kind.held().filter(runner_pid=pid).order_by("pk")
    # A job that it has been given but does not hold was in an answer that never reached it.
    orders = [kind.order(job) for job in held if job.pk not in holding]
    dropped = list(set(holding) - {job.pk for job in held})
    return {"orders": orders, "dropped": dropped} if orders or dropped else None


def report(kind: Kind[Any], pid: int, job_id: int, event: str, details: Mapping[str, Any]) -> Any:
    """A report on a job that is not this runner's is ignored."""
    with write():
        job = kind.model._default_manager.filter(pk=job_id, runner_pid=pid).first()
        return job and kind.reports[event](job, **details)


def take_back_from_dead_runners(kind: Kind[Any]) -> None:
    for pid, started in set(kind.held().values_list("runner_pid", "runner_started")):
        if not (pid and processes.is_running(pid, started or 0)):
            with write():
                for job in kind.held().filter(runner_pid=pid, runner_started=started):
                    kind.lost(job)
