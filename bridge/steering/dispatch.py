"""Steering as the jobs of `runbridge` and `rundesktop`: what they are told, and what they report."""

from typing import Any

from django.db.models import QuerySet

from bridge.clients.capabilities import IMAGES
from bridge.models import JOBS, Job
from bridge.steering import jobs
from bridge.steering.order import Order
from bridge.transcripts import catalog, envelope
from rooms.core.jobs import Kind

# A job that outlives this many runners may be what kills them.
RUNNERS_LOST = 3
WITH_RUNNERS = (Job.State.READY, Job.State.DELIVERING, Job.State.SENT)


def sent(job: Job, chat_id: str, how: str, note: str = "", into: int | None = None) -> None:
    if job.state == Job.State.DELIVERING:
        jobs.note_sent(job, chat_id, how, note, into)


def status(job: Job, how: str) -> None:
    if job.state == Job.State.SENT:
        jobs.save(job, delivery=how, note="")


def finish(job: Job, reply: str) -> None:
    if not job.is_finished:
        jobs.finish(job, reply)


def fail(job: Job, reason: str) -> None:
    if not job.is_finished:
        jobs.finish(job, reason, failed=True)


class Steering(Kind[Job]):
    model = Job
    topic = JOBS
    outlives_server = True  # It may be running a chat's turn.
    reports = {"sent": sent, "status": status, "finish": finish, "fail": fail}

    def __init__(self, verb: Job.Runner) -> None:
        self.verb = verb

    def waiting(self) -> QuerySet[Job]:
        return Job.objects.filter(state__in=WITH_RUNNERS, runner=self.verb, runner_pid=None)

    def held(self) -> QuerySet[Job]:
        return Job.objects.filter(state__in=WITH_RUNNERS, runner=self.verb, runner_pid__isnull=False)

    def taken(self, job: Job) -> None:
        jobs.save(job, state=Job.State.DELIVERING if job.state == Job.State.READY else job.state)

    def order(self, job: Job) -> dict[str, Any]:
        return _order(job)._asdict()

    def lost(self, job: Job) -> None:
        """The next runner only watches the transcript, which tells whether the message arrived."""
        if job.chat_id and job.kind in (Job.Kind.MESSAGE, Job.Kind.IMAGE) and job.runners_lost + 1 < RUNNERS_LOST:
            jobs.save(job, runner=Job.Runner.BRIDGE, runner_pid=None, runners_lost=job.runners_lost + 1)
        else:
            fail(job, f"`meat-proxy {self.verb}` died while it had this job. Read the chat before you ask again.")

    def not_started(self, job: Job, reason: str) -> None:
        outcome = "Nothing was sent." if job.state == Job.State.READY else "Read the chat before you ask again."
        fail(job, f"{reason} {outcome}")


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
