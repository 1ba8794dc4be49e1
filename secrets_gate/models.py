import os

from django.db import models

from rooms import clock
from rooms.core.jobs import RunnerJob
from rooms.models import Chat
from secrets_gate.question import Question


def new_reply_id() -> str:
    """Random, since whoever has the id can collect the result."""
    return os.urandom(8).hex()


class SecretRequest(RunnerJob):
    """Something that an agent asked of the human, and how it ended. No field is meant for the value."""

    class Status(models.TextChoices):
        QUEUED = "queued", "waiting for a window"
        ASKING = "asking", "window open"
        RUNNING = "running", "running"
        RAN = "ran", "ran"
        ANSWERED = "answered", "answered"
        ALLOWED = "allowed", "allowed"
        CANCELLED = "cancelled", "refused in the window"
        DENIED = "denied", "denied on the board"
        WITHDRAWN = "withdrawn", "withdrawn"
        EXPIRED = "expired", "not answered in time"
        NO_WINDOW = "no_window", "no window"
        WRONG_PASSWORD = "wrong_password", "wrong password"
        SSH_FAILED = "ssh_failed", "ssh failed"
        FAILED = "failed", "failed"
        WORKER_STOPPED = "worker_stopped", "worker stopped"
        SERVER_STOPPED = "server_stopped", "server stopped"
        UNKNOWN = "unknown", "outcome unknown"

    UNANSWERED = (Status.QUEUED, Status.ASKING)
    OPEN = (*UNANSWERED, Status.RUNNING)

    reply_id = models.CharField(max_length=16, unique=True, default=new_reply_id)
    chat = models.ForeignKey(Chat, models.SET_NULL, null=True, blank=True, related_name="secret_requests")
    shown = models.JSONField(help_text="Who asks, why and what runs, as the window shows it.")
    fingerprint = models.CharField(max_length=64, db_index=True, help_text="The same for identical calls.")
    status = models.CharField(max_length=16, choices=Status, default=Status.QUEUED, db_index=True)
    detail = models.TextField(blank=True)
    exit_code = models.BigIntegerField(null=True, blank=True)
    timed_out = models.BooleanField(default=False)
    output = models.TextField(blank=True, help_text="JSON: redacted output until it is collected, or a shared text.")
    created_at = models.DateTimeField(default=clock.now)
    asked_at = models.DateTimeField(null=True, blank=True, help_text="When its window opened.")
    approved_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)
    collected_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"{self.question.label} request of {self.question.caller}"

    @property
    def question(self) -> Question:
        return Question(**self.shown)

    @property
    def is_open(self) -> bool:
        return self.status in self.OPEN

    @property
    def is_unanswered(self) -> bool:
        return self.status in self.UNANSWERED
