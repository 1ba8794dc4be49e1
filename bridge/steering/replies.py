"""Waiting for a job, and telling its caller where it stands."""

from bridge.models import JOBS, Job
from bridge.steering import jobs
from bridge.transcripts.reading import fitted
from rooms import clock
from rooms.core import changes
from rooms.core.database import in_database
from rooms.home.refused import Refused
from rooms.mail import lines
from rooms.members import pauses
from rooms.members.callers import Caller
from rooms.work import pausing

MEANINGS = {
    "started": "It began a turn.",
    "steered": "It joins the running turn, after the current step.",
    "interrupted": "The running turn made way for it.",
    "waiting on approval": "That chat is waiting for its person to answer a dialog.",
    "pending": "It has not been delivered yet.",
}


async def wait(caller: Caller, job_id: int, until: tuple[str, ...], timeout: float) -> Job:
    """The job once it is finished or in one of these states, or as it is when the time is up."""
    began = clock.now()

    def look() -> Job | None:
        job = jobs.look_up(job_id)
        if caller.chat and (pause := pauses.of_chat(caller.chat)):
            pausing.note_stopped(caller.chat)
            raise Refused(f"{pauses.explanation(pause)} Job {job_id} goes on: call wait_reply for it afterwards.")
        return job if job.is_finished or job.state in until or steered_meanwhile() else None

    def steered_meanwhile() -> bool:
        """A message for the caller itself waits behind this call."""
        return caller.chat is not None and jobs.sent_to(caller.chat).filter(changed_at__gt=began).exists()

    job = await changes.until(look, JOBS, changes.PAUSES, timeout=timeout) or await in_database(jobs.look_up, job_id)
    await in_database(jobs.note_collected, caller, job)
    return job


def told(job: Job) -> str:
    if job.state == Job.State.FAILED:
        raise Refused(fitted(f"job {job.pk} failed: {lines.indent(job.reply)}"))
    facts = {"job_id": job.pk, "status": job.status, "chat": job.chat_id, "into": job.into}
    heading = ", ".join(f"{name}: {fact}" for name, fact in facts.items() if fact)
    if job.state == Job.State.DONE:
        label = {Job.Kind.MESSAGE: f"{job.app} replied", Job.Kind.IMAGE: "saved"}.get(Job.Kind(job.kind), "now")
        return f"{heading}\n{fitted(f'{label}: {lines.indent(job.reply)}')}"
    if job.state == Job.State.CONFIRMING:
        meaning = "The human has been asked in a window. It goes ahead if they allow it."
    else:
        meaning = MEANINGS.get(job.status, "")
    wait_reply = f"wait_reply(job_id={job.pk})"
    if job.caller and job.caller.hooked_at:
        next_step = f"Call {wait_reply}, or end your turn and you will be woken for the reply."
    else:
        next_step = f"Call {wait_reply} for the reply."
    return f"{heading}\n{' '.join(filter(None, (job.note or meaning, next_step)))}"
