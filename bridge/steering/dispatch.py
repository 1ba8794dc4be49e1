"""Steering as the jobs of `runbridge` and `rundesktop`."""

from typing import Any

from django.db.models import QuerySet

from bridge.clients.capabilities import IMAGES
from bridge.models import JOBS, Job
from bridge.steering import jobs
from bridge.steering.order import Order
from bridge.transcripts import catalog, prompts
from rooms.core.jobs import Kind

# A job that outlives this many runners may be what kills them.
RUNNERS_LOST = 3
WITH_RUNNERS = (Job.State.READY, Job.State.DELIVERING, Job.State.SENT)


class Steering(Kind[Job]):
    model = Job
    topic = JOBS
    outlives_server = True  # It may be running a chat's turn.
    reports = {"sent": jobs.note_sent, "status": jobs.note_status, "finish": jobs.finish, "fail": jobs.fail}

    def __init__(self, verb: Job.Runner) -> None:
        self.verb = verb

    def waiting(self) -> QuerySet[Job]:
        return Job.objects.filter(state__in=WITH_RUNNERS, runner=self.verb, runner_pid=None)

    def held(self) -> QuerySet[Job]:
        return Job.objects.filter(state__in=WITH_RUNNERS, runner=self.verb, runner_pid__isnull=False)

    def taken(self, job: Job) -> None:
        jobs.save(job, state=Job.State.DELIVERING if job.state == Job.State.READY else job.state)

    def order(self, job: Job) -> dict[str, Any]:
        stored = {name: getattr(job, name) for name in Order._fields if name != "only_follow"}
        return stored | {"text": _words(job), "only_follow": job.state == Job.State.SENT or job.runners_lost > 0}

    def lost(self, job: Job) -> None:
        """The next runner only watches the transcript, which tells whether the message arrived."""
        if job.chat_id and job.kind in (Job.Kind.MESSAGE, Job.Kind.IMAGE) and job.runners_lost + 1 < RUNNERS_LOST:
            jobs.save(job, runner=Job.Runner.BRIDGE, runner_pid=None, runners_lost=job.runners_lost + 1)
        else:
            jobs.fail(job, f"`meat-proxy {self.verb}` died while it had this job. Read the chat before you ask again.")

    def not_started(self, job: Job, reason: str) -> None:
        outcome = "Nothing was sent." if job.state == Job.State.READY else "Read the chat before you ask again."
        jobs.fail(job, f"{reason} {outcome}")


def _words(job: Job) -> str:
    if job.kind == Job.Kind.EDIT:
        return f"{job.text}\n\n(Set through Meat Proxy by {job.sender}, another agent.)"
    text = IMAGES.require(catalog.app_named(job.app).client).request_for(job.text) if job.dest_dir else job.text
    return prompts.seal(job.pk, job.sender, text)
