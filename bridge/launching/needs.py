"""What waits for the human about a worker: a lead's request, and a start that is held up or has failed."""

from collections.abc import Iterator
from functools import partial

from django.db.models import Q

from bridge.clients import registry
from bridge.launching import requests, workers
from bridge.launching.workers import State
from bridge.models import Worker
from rooms.needs.places import Place
from rooms.needs.registry import Choice, Command, Need, finds_needs


@finds_needs
def about_workers() -> Iterator[Need]:
    failed = Q(state=State.CLOSED, failure_seen=False) & ~Q(failure="")
    held_up = Q(state__in=Worker.IN_TERMINAL) & ~Q(held_up="")
    for worker in workers.every().filter(Q(state=State.REQUESTED) | held_up | failed):
        yield (_request if worker.state == State.REQUESTED else _held_up if worker.held_up else _failed)(worker)


def _request(worker: Worker) -> Need:
    client = " ".join(filter(None, (registry.named(worker.client).title, worker.model)))
    job = f" for T{worker.task}" if worker.task else ""
    text = f"{worker.lead or 'A lead'} asks for a worker: {worker.name} ({client}){job}"
    choices = [
        Choice("Launch", lambda person: requests.approve(worker.pk)),
        Choice("Decline", lambda person: requests.decline(worker.pk)),
    ]
    quoted = [line for line in worker.prompt.splitlines() if line.startswith(">")]
    return Need(
        "worker_request", worker.pk, text, worker.changed_at, worker.room, worker.lead,
        alert="asks for a worker", body="\n".join([worker.terms, *quoted]), choices=choices,
    )  # fmt: skip


def _held_up(worker: Worker) -> Need:
    why, _, screen = worker.held_up.partition("\n")
    return Need(
        "worker_held_up", f"{worker.pk}-{worker.changed_at:%j%H%M%S%f}", f"{worker.name} {why}",
        worker.changed_at, worker.room, alert="has a worker whose start is held up", at=Place(worker.folder),
        body=screen, commands=[Command("Take over its terminal", worker.attach_command)],
    )  # fmt: skip


def _failed(worker: Worker) -> Need:
    why, _, last_lines = worker.failure.partition("\n")
    return Need(
        "worker_failed", worker.pk, f"{worker.name} did not start: {why}", worker.changed_at, worker.room,
        alert="has a worker that did not start", body=last_lines, at=Place(worker.source),
        dismiss=partial(workers.change, worker, failure_seen=True),
    )  # fmt: skip
