"""A job whose caller ended before it did is a need, since nobody else will read how it went."""

from collections.abc import Iterator

from django.db.models import F

from bridge.models import Job
from rooms import clock
from rooms.needs.places import Place
from rooms.needs.registry import Need, finds_needs
from rooms.needs.standstills import NEWS_FOR, SUMMARY_LENGTH
from rooms.work import fields


@finds_needs
def orphaned_jobs() -> Iterator[Need]:
    recent = Job.objects.filter(changed_at__gt=clock.now() - NEWS_FOR).exclude(state__in=Job.UNFINISHED)
    for job in recent.filter(caller__ended_at__lt=F("changed_at")).select_related("room"):
        outcome = "finished" if job.state == Job.State.DONE else "failed"
        yield Need(
            "job",
            job.pk,
            f"{job.sender}'s job for {job.target} has {outcome}",
            job.changed_at,
            job.room,
            alert=f"has a job that {outcome} after its caller had ended",
            body=fields.shortened(job.reply, SUMMARY_LENGTH),
            at=Place(job.cwd),
            may_hide=True,
        )
