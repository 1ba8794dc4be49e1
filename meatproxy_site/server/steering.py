"""Joins steering to the secret gate, which may not import each other: a job that needs a yes gets a window."""

import asyncio

from bridge.launching import workers
from bridge.models import Job
from bridge.steering import jobs, permissions
from rooms.core.database import in_database, write
from rooms.home.refused import Refused
from rooms.members import directory
from rooms.members.callers import Caller
from secrets_gate import requests
from secrets_gate.dispatch import require_window
from secrets_gate.models import SecretRequest


async def start(caller: Caller, job: Job) -> None:
    if job.is_new_chat and job.kind == Job.Kind.MESSAGE:
        await in_database(workers.refuse_if_worker, caller.chat)
    own = await asyncio.to_thread(permissions.rights_of, caller.chat)
    if concern := await in_database(permissions.concern, caller.chat, job, own):
        try:
            await require_window(caller)
        except Refused as refusal:
            raise Refused(f"{concern} The human must confirm this, but {refusal.reason}") from None

    def create() -> None:
        room = directory.address_of(caller.cwd or job.cwd)  # It reads the disk, so not under the write lock.
        with write():
            if concern:
                facts = permissions.facts(caller.chat, job, own, concern)
                job.confirmation = requests.open_confirmation(caller, "", facts, job.text).reply_id
            jobs.create(caller, own, job, room)

    await in_database(create)


def settle_confirmations() -> None:
    """Only a yes lets a job go on. The window of a job that was cancelled is closed."""
    for job in Job.objects.filter(state=Job.State.CONFIRMING):
        request = SecretRequest.objects.filter(reply_id=job.confirmation).first()
        if request and request.status == SecretRequest.Status.ALLOWED:
            jobs.confirm(job)
        elif not (request and request.is_open):
            jobs.fail(job, f"it was not confirmed, so nothing was sent. {request.detail if request else ''}")
    unanswered = list(requests.unanswered().values_list("reply_id", flat=True))
    for job in Job.objects.filter(state=Job.State.FAILED, confirmation__in=unanswered):
        requests.withdraw(job.confirmation)
