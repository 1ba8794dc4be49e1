"""What agents say about their own work, and what they need from a person."""

from django.db import models

from rooms import clock
from rooms.models.members import Agent, Room
from rooms.models.messages import Message


class Report(models.Model):
    """An agent's own account of its work. The next one replaces it whole."""

    class Status(models.TextChoices):
        WORKING = "working"
        WAITING = "waiting"
        BLOCKED = "blocked"
        IDLE = "idle"
        DONE = "done"

    class Role(models.TextChoices):
        MAIN = "main"
        LEAD = "lead"
        WORKER = "worker"

    UNFINISHED = (Status.WORKING, Status.WAITING, Status.BLOCKED)

    agent = models.OneToOneField(Agent, models.CASCADE, related_name="report")
    task = models.TextField()
    status = models.CharField(max_length=16, choices=Status)
    detail = models.TextField(blank=True)
    repository = models.TextField(blank=True)
    branch = models.TextField(blank=True)
    ticket = models.TextField(blank=True)
    lane = models.TextField(blank=True)
    stage = models.TextField(blank=True)
    role = models.CharField(max_length=16, choices=Role, blank=True)
    by_subagent = models.BooleanField(default=False)
    reported_at = models.DateTimeField(default=clock.now)

    def __str__(self) -> str:
        return self.task


class Reminder(models.Model):
    """When an agent was last reminded to report."""

    agent = models.OneToOneField(Agent, models.CASCADE, related_name="reminder")
    at = models.DateTimeField(default=clock.now)

    def __str__(self) -> str:
        return f"reminder {self.pk}"


class Dialog(models.Model):
    """A client's own question or plan dialog. Each question in it is an ask."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="dialogs")
    tool = models.CharField(max_length=64)
    key = models.TextField(help_text="Tells it from the chat's other dialogs.")
    attended = models.BooleanField(default=False, help_text="An answer can be passed to the client just now.")
    closed_at = models.DateTimeField(null=True, blank=True, db_index=True)

    def __str__(self) -> str:
        return self.tool


class AskQuerySet(models.QuerySet["Ask"]):
    def open(self) -> "AskQuerySet":
        """Those that a person can answer now. An agent's own outlives its chat, until another chat takes the name."""
        own = models.Q(dialog=None) & (models.Q(agent__left_at=None) | ~models.Q(agent__ending=""))
        in_a_dialog = models.Q(dialog__attended=True, agent__left_at=None)
        return self.filter(own | in_a_dialog, closed_at=None, raised_at__gte=models.F("agent__joined_at"))


class Ask(models.Model):
    """What an agent needs from a person. Raising one approves nothing."""

    class Kind(models.TextChoices):
        DECIDE = "decide"
        ACT = "act"
        APPROVE = "approve"

    class Ending(models.TextChoices):
        ANSWERED = "answered"
        DISMISSED = "dismissed"
        WITHDRAWN = "withdrawn"
        CLOSED = "closed", "Closed in the terminal"

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="asks", db_index=False)
    dialog = models.ForeignKey(Dialog, models.CASCADE, null=True, blank=True, related_name="asks")
    message = models.ForeignKey(
        Message, models.SET_NULL, null=True, blank=True, related_name="+", help_text="Its line in the transcript."
    )
    text = models.TextField()
    detail = models.TextField(blank=True, help_text="A dialog's plan, or what its options mean.")
    to = models.TextField(help_text="Whom it is meant for. Anyone on the board can answer.")
    kind = models.CharField(max_length=16, choices=Kind)
    options = models.JSONField(default=list, blank=True)
    raised_at = models.DateTimeField(default=clock.now)
    closed_at = models.DateTimeField(null=True, blank=True, db_index=True)
    ending = models.CharField(max_length=16, choices=Ending, blank=True)
    answer = models.TextField(blank=True)
    answered_by = models.TextField(blank=True)

    objects = AskQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "raised_at"], name="one_ask_per_moment")]

    def __str__(self) -> str:
        return self.text[:80]


class Decision(models.Model):
    """What the human has settled for a room. Every member is told it, and told again once it may have forgotten."""

    room = models.ForeignKey(Room, models.CASCADE, related_name="decisions")
    text = models.TextField()
    pinned_by = models.TextField()
    pinned_at = models.DateTimeField(default=clock.now)

    def __str__(self) -> str:
        return self.text[:80]
