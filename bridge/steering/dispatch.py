"""Handing jobs to workers, and seeing that none is left with a worker that has died or never came."""

from datetime import timedelta

from django.db.models import QuerySet

from bridge.clients.capabilities import IMAGES
from bridge.models import Job
from bridge.steering import jobs
from bridge.steering.order import Order
from bridge.transcripts import catalog, envelope
from rooms import clock
from rooms.core.database import write
from rooms.home import processes

# A worker starts in a second or two. One that has not after this long is not going to.
START_PATIENCE = timedelta(seconds=60)
# A job that outlives this many workers may be what kills them.
WORKERS_LOST = 3
WITH_WORKERS = (Job.State.READY, Job.State.DELIVERING, Job.State.SENT)


def take(verb: str, pid: int, holding: list[int]) -> tuple[list[Order], list[int]]:
    """The worker's new orders, and the jobs that it should let go of."""
    with write():
        for job in Job.objects.filter(state__in=WITH_WORKERS, runner=verb, runner_pid=None):
            state = Job.State.DELIVERING if job.state == Job.State.READY else job.state
            jobs.save(job, state=state, runner_pid=pid, runner_started=processes.started_at(pid))
        held = list(held_by(pid).order_by("pk"))
    # A job that it has been given but does not hold was in an answer that never reached it.
    return [_order(job) for job in held if job.pk not in holding], list(set(holding) - {job.pk for job in held})


def held_by(pid: int) -> QuerySet[Job]:
    return Job.objects.filter(state__in=WITH_WORKERS, runner_pid=pid)


def workers_needed() -> set[str]:
    """Take jobs back from dead workers, and name the workers that some job is waiting for."""
    needed = set()
    for job in Job.objects.filter(state__in=WITH_WORKERS):
        if job.runner_pid and not processes.is_running(job.runner_pid, job.runner_started or 0):
            _take_back(job)
        if job.runner_pid or job.is_finished:
            continue
        if job.changed_at < clock.now() - START_PATIENCE:
            _fail(job, f"`meat-proxy {job.runner}` did not start. See workers.log in Meat Proxy's home.")
        else:
            needed.add(str(job.runner))
    return needed


def restart_clocks() -> None:
    """Time that the server spent down is not held against a worker."""
    with write():
        Job.objects.filter(state__in=WITH_WORKERS, runner_pid=None).update(changed_at=clock.now())


def _take_back(job: Job) -> None:
    """The next worker only watches the transcript, which tells whether the message arrived."""
    if job.chat_id and job.kind in (Job.Kind.MESSAGE, Job.Kind.IMAGE) and job.runners_lost + 1 < WORKERS_LOST:
        with write():
            jobs.save(job, runner=Job.Runner.BRIDGE, runner_pid=None, runners_lost=job.runners_lost + 1)
    else:
        _fail(job, f"`meat-proxy {job.runner}` died while it had this job.")


def _fail(job: Job, reason: str) -> None:
    outcome = "Nothing was sent." if job.state == Job.State.READY else "Read the chat before you ask again."
    jobs.finish(job, f"{reason} {outcome}", failed=True)


def _order(job: Job) -> Order:
    return Order(
        id=job.pk,
        kind=job.kind,
        app=job.app,
        chat_id=job.chat_id,
        is_new_chat=job.is_new_chat,
        title=job.title,
        cwd=job.cwd,
        text=_words(job),
        send_now=job.send_now,
        mode=job.mode,
        rights=job.allowed_rights,
        sender=job.sender,
        sender_mode=job.sender_mode,
        offset=job.offset,
        dest_dir=job.dest_dir,
        only_follow=job.state == Job.State.SENT or job.runners_lost > 0,
        delivery=job.delivery,
    )


def _words(job: Job) -> str:
    if job.kind == Job.Kind.EDIT:
        return f"{job.text}\n\n(Set through Meat Proxy by {job.sender}, another agent.)"
    text = IMAGES.require(catalog.app_named(job.app).client).request_for(job.text) if job.dest_dir else job.text
    return envelope.seal(job.pk, job.sender, text)
