from django.db import models

from bridge.steering.rights import Rights, from_json
from rooms import clock
from rooms.core.jobs import RunnerJob
from rooms.models import Chat, Room

# Announced whenever any job changes.
JOBS = "jobs"


class JobQuerySet(models.QuerySet["Job"]):
    def unfinished(self) -> "JobQuerySet":
        return self.filter(state__in=Job.UNFINISHED)


class Job(RunnerJob):
    """Something that one chat asked of another, from the request to the reply."""

    class Kind(models.TextChoices):
        MESSAGE = "message"
        IMAGE = "image"
        PAUSE = "pause", "pause goal"
        RESUME = "resume", "resume goal"
        EDIT = "edit", "edit goal"

    class State(models.TextChoices):
        CONFIRMING = "confirming"
        READY = "ready"
        # A runner has it, so it may have reached the chat. It is never handed out to be delivered again.
        DELIVERING = "delivering"
        SENT = "sent"
        DONE = "done"
        FAILED = "failed"

    class Runner(models.TextChoices):
        BRIDGE = "runbridge"
        DESKTOP = "rundesktop"

    UNFINISHED = (State.CONFIRMING, State.READY, State.DELIVERING, State.SENT)

    kind = models.CharField(max_length=16, choices=Kind)
    state = models.CharField(max_length=16, choices=State, default=State.READY, db_index=True)
    room = models.ForeignKey(Room, models.CASCADE, related_name="jobs", help_text="Where it is shown and counted.")
    caller = models.ForeignKey(Chat, models.SET_NULL, null=True, blank=True, related_name="jobs")
    sender = models.TextField(help_text="The caller, as the other chat is told.")
    sender_mode = models.CharField(max_length=32, blank=True)

    app = models.CharField(max_length=16)
    chat_id = models.CharField(max_length=200, blank=True)
    is_new_chat = models.BooleanField(default=False)
    title = models.TextField(blank=True)
    cwd = models.TextField()
    mode = models.CharField(max_length=32, blank=True, help_text="Its permission mode, if it has to be opened.")
    rights = models.JSONField(null=True, blank=True, help_text="What the chat could do when the job was allowed.")
    offset = models.BigIntegerField(default=0, help_text="The size of its transcript at that time.")

    text = models.TextField(blank=True)
    send_now = models.BooleanField(default=False)
    dest_dir = models.TextField(blank=True)
    confirmation = models.CharField(max_length=64, blank=True, help_text="The window in which a person was asked.")

    runner = models.CharField(max_length=16, choices=Runner, default=Runner.BRIDGE)
    runners_lost = models.PositiveSmallIntegerField(default=0)

    delivery = models.CharField(max_length=32, blank=True, help_text="How the chat took the message.")
    into = models.BigIntegerField(null=True, blank=True, help_text="The job whose process it went into.")
    note = models.TextField(blank=True)
    reply = models.TextField(blank=True, help_text="Or why it failed.")
    created_at = models.DateTimeField(default=clock.now)
    changed_at = models.DateTimeField(default=clock.now, db_index=True)

    objects = JobQuerySet.as_manager()

    def __str__(self) -> str:
        return f"job {self.pk}"

    @property
    def is_finished(self) -> bool:
        return self.state not in self.UNFINISHED

    @property
    def status(self) -> str:
        """The state as callers and the board are told it."""
        if self.state == self.State.CONFIRMING:
            return "waiting on approval"
        return str(self.state) if self.is_finished else self.delivery or "pending"

    @property
    def target(self) -> str:
        return f"{self.app} {self.title or self.chat_id[:8]!r}"

    @property
    def allowed_rights(self) -> Rights | None:
        return from_json(self.rights)


class Approval(models.Model):
    """A person's word that one chat may steer another. It lapses if the other's permissions grow."""

    caller = models.ForeignKey(Chat, models.CASCADE, related_name="approvals")
    app = models.CharField(max_length=16)
    chat_id = models.CharField(max_length=200)
    rights = models.JSONField(null=True, blank=True, help_text="What that chat could do. Empty if it was not known.")
    created_at = models.DateTimeField(default=clock.now)

    def __str__(self) -> str:
        return f"{self.caller} may steer {self.app} {self.chat_id[:8]}"

    def covers(self, rights: Rights | None) -> bool:
        approved = from_json(self.rights)
        return approved.covers(rights) if approved and rights else approved == rights
