from datetime import timedelta

from django.http import HttpRequest

from bridge.models import Job
from bridge.steering import jobs
from meatproxy_site.board.extensions import Context, action, slot
from meatproxy_site.board.view import View
from rooms import clock
from rooms.home import limits

# A finished job stays in view long enough for someone who looked away to see how it ended.
RECENT = timedelta(minutes=30)
FINISHED_SHOWN = 3
TONES = {"waiting on approval": "warn", "done": "ok", "failed": "danger"}


@slot("side", "board/jobs.html", order=30)
def jobs_panel(view: View) -> Context | None:
    in_view = Job.objects.filter(room__in=view.rooms).select_related("room")
    running = list(in_view.unfinished().order_by("-pk")[: limits.PAGE])
    recent = in_view.filter(changed_at__gt=clock.now() - RECENT).exclude(state__in=Job.UNFINISHED)
    shown = [*running, *recent.order_by("-changed_at")[:FINISHED_SHOWN]]
    return (
        {"rows": [(job, TONES.get(job.status, "accent")) for job in shown], "running": len(running)} if shown else None
    )


@action("jobs/<int:job_id>/cancel")
def cancel_job(request: HttpRequest, job_id: int) -> None:
    jobs.cancel(job_id)
