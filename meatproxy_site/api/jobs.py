"""Where `runbridge` and `rundesktop` take jobs and report. A report on a job that is not the worker's is ignored."""

from collections import Counter
from typing import Any

from bridge.models import JOBS, Job
from bridge.steering import dispatch, jobs
from meatproxy_site.api.routes import route
from rooms.core import changes
from rooms.home import limits

# The workers that are parked here now, which need not be started.
asking: Counter[str] = Counter()


@route("jobs/take")
async def take(pid: int, verb: Job.Runner, holding: list[int], timeout: float) -> dict[str, Any]:
    def look() -> dict[str, Any] | None:
        orders, dropped = dispatch.take(verb, pid, holding)
        return {"orders": [order._asdict() for order in orders], "dropped": dropped} if orders or dropped else None

    asking[verb] += 1
    try:
        return await changes.until(look, JOBS, timeout=limits.checked_timeout(timeout)) or {"orders": [], "dropped": []}
    finally:
        asking[verb] -= 1


@route("jobs/sent")
def sent(pid: int, id: int, chat_id: str, how: str, note: str = "", into: int | None = None) -> None:
    if job := dispatch.held_by(pid).filter(pk=id, state=Job.State.DELIVERING).first():
        jobs.note_sent(job, chat_id, how, note, into)


@route("jobs/status")
def status(pid: int, id: int, how: str) -> None:
    if job := dispatch.held_by(pid).filter(pk=id, state=Job.State.SENT).first():
        jobs.note_status(job, how)


@route("jobs/finish")
def finish(pid: int, id: int, reply: str) -> None:
    if job := dispatch.held_by(pid).filter(pk=id).first():
        jobs.finish(job, reply)


@route("jobs/fail")
def fail(pid: int, id: int, reason: str) -> None:
    if job := dispatch.held_by(pid).filter(pk=id).first():
        jobs.finish(job, reason, failed=True)
