from django.db import models

from rooms import clock
from rooms.models.chats import Chat
from rooms.models.members import Agent, Room
from rooms.models.tasks import Task


class Exchange(models.Model):
    """A run of messages in a room, or about one of its tasks, that shares one turn cap."""

    class Ending(models.TextChoices):
        DONE = "done"
        RESET = "reset"
        SILENCE = "silence"

    room = models.ForeignKey(Room, models.CASCADE, related_name="exchanges", db_index=False)
    task = models.ForeignKey(
        Task, models.CASCADE, null=True, blank=True, related_name="exchanges", help_text="Empty for the room's own."
    )
    turns = models.PositiveIntegerField(default=0)
    opened_at = models.DateTimeField(default=clock.now)
    last_at = models.DateTimeField(default=clock.now)
    closed_at = models.DateTimeField(null=True, blank=True)
    ending = models.CharField(max_length=16, choices=Ending, blank=True)
    capped_at = models.DateTimeField(null=True, blank=True, help_text="Since when it has waited for the human.")
    opener = models.ForeignKey(
        Agent, models.SET_NULL, null=True, blank=True, related_name="+", help_text="Whose DONE closes it for a team."
    )
    earlier_parties = models.JSONField(default=list, blank=True, help_text="Agents at work before its first turn.")
    parts_ended = models.JSONField(default=list, blank=True, help_text="Agents whose DONE ended their own part.")
    from_kept = models.JSONField(default=list, blank=True, help_text="Its messages that an earlier cap had refused.")

    class Meta:
        indexes = [models.Index(fields=["room", "closed_at"], name="exchanges_by_closing")]
        constraints = [
            models.UniqueConstraint(
                fields=["room"], condition=models.Q(closed_at=None, task=None), name="one_open_exchange"
            ),
            models.UniqueConstraint(fields=["task"], condition=models.Q(closed_at=None), name="one_open_for_a_task"),
        ]

    def __str__(self) -> str:
        return f"exchange {self.pk}"

    @property
    def is_open(self) -> bool:
        """Silence ends it, unless it is silent because it waits for the human."""
        return self.closed_at is None and (self.capped_at is not None or self.last_at > clock.now() - clock.SILENCE)


class Message(models.Model):
    """Something said in a room, or an event there. Names are kept as they were when it was said."""

    class Kind(models.TextChoices):
        MSG = "msg"
        QUESTION = "question"
        HANDOFF = "handoff"
        ACK = "ack"
        CLAIM = "claim"
        RELEASE = "release"
        NOTICE = "notice"
        STEER = "steer"

    # What agents and people say to each other, as opposed to what the server records.
    TALK = (Kind.MSG, Kind.QUESTION, Kind.HANDOFF, Kind.ACK)
    EVENTS = (Kind.CLAIM, Kind.RELEASE)

    room = models.ForeignKey(Room, models.CASCADE, related_name="messages", db_index=False)
    exchange = models.ForeignKey(Exchange, models.SET_NULL, null=True, blank=True, related_name="messages")
    task = models.ForeignKey(Task, models.SET_NULL, null=True, blank=True, related_name="messages", db_index=False)
    sender = models.ForeignKey(Agent, models.SET_NULL, null=True, blank=True, related_name="sent", db_index=False)
    sender_name = models.TextField()
    # Null, so that adding it did not rewrite a table of millions.
    machine = models.TextField(null=True, blank=True, help_text="Its sender's, if not the server's own.")  # noqa: DJ001
    from_human = models.BooleanField(default=False)
    recipient_name = models.TextField(blank=True, help_text="Empty for a broadcast.")
    kind = models.CharField(max_length=16, choices=Kind, default=Kind.MSG)
    text = models.TextField()
    words = models.TextField(blank=True, db_default="", default="", help_text="What a search finds, if not ASCII.")
    seen = models.BooleanField(db_default=False, default=False, help_text="The human has seen it, or need not.")
    is_done = models.BooleanField(default=False)
    reply_to = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="replies")
    key = models.CharField(max_length=200, null=True, blank=True, help_text="Makes a retried send safe.")  # noqa: DJ001
    counted = models.PositiveBigIntegerField(
        null=True, blank=True, help_text="Its place among the room's messages that count toward the hourly limit."
    )
    created_at = models.DateTimeField(default=clock.now)
    expires_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["room", "id"], name="messages_by_room"),
            models.Index(fields=["room", "counted"], name="messages_by_count"),
            models.Index(fields=["room", "id"], condition=models.Q(seen=False), name="unread_messages"),
            models.Index(fields=["task", "id"], condition=models.Q(task__isnull=False), name="messages_by_task"),
        ]
        constraints = [models.UniqueConstraint(fields=["sender", "key"], name="one_message_per_key")]

    def __str__(self) -> str:
        return f"#{self.pk}"

    @property
    def is_speech(self) -> bool:
        """Someone chose to say it. An agent's ask is a notice with a sender."""
        return self.kind not in self.EVENTS and (self.kind != self.Kind.NOTICE or self.sender_id is not None)

    @property
    def is_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= clock.now()


class KeptMessage(models.Model):
    """A message that the turn cap refused. Nobody can read it until the room's next exchange posts it."""

    room = models.ForeignKey(Room, models.CASCADE, related_name="kept_messages")
    task = models.ForeignKey(Task, models.CASCADE, null=True, blank=True, related_name="kept_messages")
    sender = models.ForeignKey(Agent, models.CASCADE, related_name="kept_messages")
    recipient_name = models.TextField(blank=True, help_text="Empty for a broadcast.")
    recipients = models.JSONField(default=list, blank=True, help_text="The agents that it would have reached.")
    kind = models.CharField(max_length=16, choices=Message.Kind)
    text = models.TextField()
    reply_to = models.ForeignKey(Message, models.SET_NULL, null=True, blank=True, related_name="+")
    key = models.CharField(max_length=200, blank=True)
    kept_at = models.DateTimeField(default=clock.now)
    expires_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.text[:80]


class Delivery(models.Model):
    """One recipient's copy of a message."""

    class State(models.TextChoices):
        QUEUED = "queued"
        # Returned to a hooked chat, whose receipt is still to come. Without one, it is shown once more.
        UNCONFIRMED = "unconfirmed"
        SUBMITTED = "submitted"
        ACKNOWLEDGED = "acknowledged"
        REPLIED = "replied"
        EXPIRED = "expired"
        # Returned twice, with no receipt either time.
        UNKNOWN = "unknown"

    UNREAD = (State.QUEUED, State.UNCONFIRMED)

    message = models.ForeignKey(Message, models.CASCADE, related_name="deliveries")
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="deliveries", db_index=False)
    state = models.CharField(max_length=16, choices=State, default=State.QUEUED)
    wakes = models.BooleanField(default=True, help_text="Worth interrupting its recipient for.")
    old = models.BooleanField(default=False, help_text="Sent before its present reader had the name.")
    noticed = models.BooleanField(default=False, help_text="The busy chat has been told of it.")
    woke = models.BooleanField(default=False, help_text="It has had its one wake-up.")
    changed_at = models.DateTimeField(default=clock.now)

    class Meta:
        verbose_name_plural = "deliveries"
        indexes = [models.Index(fields=["state", "agent", "message"], name="inbox")]
        constraints = [models.UniqueConstraint(fields=["agent", "message"], name="one_delivery_per_recipient")]

    def __str__(self) -> str:
        return f"#{self.message_id} {self.state}"

    @property
    def status(self) -> str:
        """The state as senders and the board are told it."""
        if self.state == self.State.QUEUED and self.message.is_expired:
            return self.State.EXPIRED.value
        return self.State.SUBMITTED.value if self.state == self.State.UNCONFIRMED else str(self.state)


class TroubleNotice(models.Model):
    """An agent has been told of a chat's present trouble, and is not told again."""

    chat = models.ForeignKey(Chat, models.CASCADE, related_name="trouble_notices", db_index=False)
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="trouble_notices")
    message = models.OneToOneField(
        Message, models.SET_NULL, null=True, blank=True, related_name="trouble_notice", help_text="If told by mail."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["chat", "agent"], name="one_notice_per_trouble")]

    def __str__(self) -> str:
        return f"{self.agent} was told of {self.chat}"
