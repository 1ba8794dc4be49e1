"""Work that is to be done, and all that has happened to it. It outlives the chats that do it."""

from django.db import models

from rooms import clock
from rooms.models.members import Agent, Room

# Work that is still wrong after this many returns will not come right without a person.
MOST_RETURNS = 5


class TaskQuerySet(models.QuerySet["Task"]):
    def unfinished(self) -> "TaskQuerySet":
        return self.filter(finished_at=None)

    def with_agents(self) -> "TaskQuerySet":
        return self.select_related("room", "lead__chat", "owner__chat", "reviewer__chat")


class Task(models.Model):
    """Only `rooms.work.tasks` writes one."""

    class Status(models.TextChoices):
        # It may have been assigned, and is then its owner's to take.
        OPEN = "open"
        TAKEN = "taken"
        REVIEW = "review"
        DONE = "done"
        CANCELLED = "cancelled"

    room = models.ForeignKey(Room, models.CASCADE, related_name="tasks", db_index=False)
    number = models.PositiveIntegerField(help_text="Counted in its room.")
    title = models.TextField()
    brief = models.TextField(blank=True)
    paths = models.JSONField(default=list, blank=True, help_text="Relative to its owner's checkout, unless outside it.")
    after = models.ManyToManyField("self", symmetrical=False, blank=True, related_name="before")
    status = models.CharField(max_length=16, choices=Status, default=Status.OPEN)
    lead = models.ForeignKey(Agent, models.SET_NULL, null=True, blank=True, related_name="led_tasks")
    led_by_human = models.BooleanField(default=False)
    owner = models.ForeignKey(Agent, models.SET_NULL, null=True, blank=True, related_name="tasks")
    owner_left = models.BooleanField(default=False, help_text="The chat that submitted it has ended since.")
    reviewer = models.ForeignKey(Agent, models.SET_NULL, null=True, blank=True, related_name="reviews")
    reviewed_by_human = models.BooleanField(default=False, help_text="No agent may accept or return it.")
    returns = models.PositiveIntegerField(default=0, help_text="By agents, since the human last had a say.")
    claimed = models.JSONField(default=list, blank=True, help_text="The real paths that taking it claimed.")
    workplace = models.JSONField(null=True, blank=True, help_text="Where it was last worked on, and from which base.")
    submitted = models.JSONField(null=True, blank=True, help_text="A digest of each changed file, as it was submitted.")
    created_at = models.DateTimeField(default=clock.now)
    changed_at = models.DateTimeField(default=clock.now, help_text="When its status or its owner last changed.")
    finished_at = models.DateTimeField(null=True, blank=True)

    objects = TaskQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["room", "number"], name="one_task_per_number")]
        # Finished tasks pile up, and no look at the others may have to pass them.
        indexes = [
            models.Index(fields=["room", "number"], condition=models.Q(finished_at=None), name="unfinished_tasks"),
            models.Index(fields=["owner"], condition=models.Q(finished_at=None), name="unfinished_by_owner"),
            models.Index(fields=["room", "finished_at"], name="tasks_by_finishing"),
        ]

    def __str__(self) -> str:
        return f"T{self.number}"

    @property
    def version(self) -> str:
        """It differs once the task has moved, so that a page can say which state a click was meant for."""
        return f"{self.changed_at:%Y%m%d%H%M%S%f}"

    @property
    def submission(self) -> "TaskEvent | None":
        return self.events.filter(action=TaskEvent.Action.SUBMIT).order_by("pk").last()

    @property
    def is_led_by_an_agent(self) -> bool:
        return bool(self.lead and self.lead.is_member)

    @property
    def has_lead(self) -> bool:
        """Someone is there to decide on it."""
        return self.led_by_human or self.is_led_by_an_agent

    @property
    def is_returned_too_often(self) -> bool:
        return self.returns > MOST_RETURNS

    @property
    def is_abandoned(self) -> bool:
        """Its owner has left or dropped it, and no agent leads it that could find another."""
        return self.status == self.Status.OPEN and self.owner_left and not self.is_led_by_an_agent

    @property
    def waits_for_human(self) -> bool:
        """It is in review, and no agent is going to take it further."""
        has_reviewer = bool(self.reviewer and self.reviewer.is_member)
        return self.status == self.Status.REVIEW and (self.is_returned_too_often or not has_reviewer)


class TaskEvent(models.Model):
    """One thing that was done to a task. Names are kept as they were at the time."""

    class Action(models.TextChoices):
        ADD = "add", "added it"
        ASSIGN = "assign", "assigned it"
        TAKE = "take", "took it"
        NOTE = "note", "noted"
        SUBMIT = "submit", "submitted it"
        RETURN = "return", "returned it"
        ACCEPT = "accept", "accepted it"
        DROP = "drop", "dropped it"
        CANCEL = "cancel", "cancelled it"
        # What the server observed.
        LEAVE = "leave", "left"
        UNBLOCK = "unblock", "found it ready"

    task = models.ForeignKey(Task, models.CASCADE, related_name="events")
    action = models.CharField(max_length=16, choices=Action)
    agent = models.ForeignKey(Agent, models.SET_NULL, null=True, blank=True, related_name="task_events")
    name = models.TextField(help_text="Who did it.")
    from_human = models.BooleanField(default=False)
    detail = models.TextField(blank=True, help_text="In the server's words: to whom, where or why.")
    note = models.TextField(blank=True, help_text="In the words of whoever did it.")
    words = models.TextField(blank=True, db_default="", default="", help_text="What a search finds the task by.")
    workplace = models.JSONField(null=True, blank=True, help_text="For a take: where the work was done from then on.")
    call = models.ForeignKey(
        "Message",
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="Mail that is yet to be acted on.",
    )
    at = models.DateTimeField(default=clock.now)

    def __str__(self) -> str:
        return f"{self.name} {self.get_action_display()}"
