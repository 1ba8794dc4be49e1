from datetime import datetime

from django.db import models

from rooms import clock
from rooms.home.trouble import TroubleKind
from rooms.models.machines import machine_name


class Chat(models.Model):
    """One conversation in a client, under the id that the client gave it. It need not have joined a room.

    Only `rooms.members.chats` writes one.
    """

    class Ending(models.TextChoices):
        CLOSED = "closed", "Its client closed it"
        CLEARED = "cleared", "It was cleared, and a new chat took its place"
        MOVED = "moved", "Its conversation went on under another id"
        DIED = "died", "Its process died"
        VANISHED = "vanished", "Its client no longer has it open"
        REVOKED = "revoked", "Its machine's token was revoked or replaced"
        BY_HUMAN = "by_human", "The human marked it as ended"

    # After any other end it was sent away, or its names went on with another id.
    UNDONE_BY_RESUMING = (Ending.CLOSED, Ending.CLEARED, Ending.DIED, Ending.VANISHED)

    client = models.CharField(max_length=32)
    session_id = models.CharField(max_length=200)
    machine = machine_name()
    cwd = models.TextField(blank=True)
    permission_mode = models.CharField(max_length=64, blank=True)
    environment = models.JSONField(default=dict, blank=True, help_text="The few variables that its hooks report.")
    window_variables = models.JSONField(
        default=dict, blank=True, help_text="Its terminal's tmux variables, if hooks lack them."
    )
    connection = models.CharField(max_length=200, blank=True, db_index=True, help_text="Its MCP connection's label.")
    pid = models.PositiveIntegerField(null=True, blank=True)
    pid_started = models.FloatField(null=True, blank=True, help_text="Tells its process from a later one on that pid.")
    busy = models.BooleanField(default=False, help_text="In the middle of a turn.")
    wake_route = models.CharField(max_length=32, blank=True, help_text="How it can be woken while idle, if at all.")
    wake_faults = models.JSONField(default=dict, blank=True, help_text="The routes that failed it, each with why.")
    waiter = models.BigIntegerField(default=0, help_text="The ticket of the background hook that waits to wake it.")
    woken_by = models.CharField(
        max_length=32, blank=True, help_text="The route of a wake-up that no hook has followed."
    )
    woken_at = models.DateTimeField(null=True, blank=True)
    may_replace = models.JSONField(default=list, blank=True, help_text="Sessions of which one was cleared to start it.")
    started_at = models.DateTimeField(default=clock.now)
    hooked_at = models.DateTimeField(null=True, blank=True, help_text="When one of its hooks last fired.")
    worked_at = models.DateTimeField(null=True, blank=True, help_text="When it last began or ended a tool not ours.")
    running_calls = models.JSONField(default=list, blank=True, help_text="The ids of such calls that have not ended.")
    running_tools = models.JSONField(default=dict, blank=True, help_text="By call: the tool, and when it began.")
    transcript = models.TextField(blank=True, help_text="The file in which its client records it, on this machine.")
    usage = models.JSONField(default=dict, blank=True, help_text="What its client last said of its context and plan.")
    trouble = models.CharField(
        max_length=16, blank=True, db_index=True, choices=[(kind.value, kind.value) for kind in TroubleKind]
    )
    trouble_detail = models.TextField(blank=True)
    trouble_cause = models.TextField(blank=True, help_text="The call that a prompt is about.")
    trouble_since = models.DateTimeField(null=True, blank=True, help_text="When its latest trouble began.")
    trouble_until = models.DateTimeField(null=True, blank=True, help_text="When its limit resets, if that is known.")
    prompted_at = models.DateTimeField(null=True, blank=True)
    reminder_due = models.BooleanField(default=False, help_text="Its model may have forgotten who it is.")
    losses = models.JSONField(default=list, blank=True, help_text="What it must be told before it next edits.")
    closing_at = models.DateTimeField(null=True, blank=True, help_text="When it reported an end that may be none.")
    ended_at = models.DateTimeField(null=True, blank=True, db_index=True)
    ending = models.CharField(max_length=16, blank=True, choices=Ending, help_text="Why it ended, if that is known.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session_id", "client", "machine"], name="one_chat_per_session")]

    def __str__(self) -> str:
        return f"{self.client} {self.session_id[:8]}"

    def shows_life(self, at: datetime) -> bool:
        """It has fired a hook lately, or has a process or a route by which the server would find it gone."""
        is_watched = bool(self.pid_started or self.wake_route)
        return not self.ended_at and (is_watched or bool(self.hooked_at and self.hooked_at > at - clock.SILENCE))

    @property
    def identity(self) -> tuple[str, str, str]:
        return self.machine, self.client, self.session_id

    @property
    def running_tool(self) -> tuple[str, datetime] | None:
        """Its name and start. The newest, since an older call may have been refused with no hook to say so."""
        if not (self.busy and self.running_tools):
            return None
        name, began = max(self.running_tools.values(), key=lambda call: call[1])
        return name, clock.parse(began)


class HookedCall(models.Model):
    """A call to one of our tools that a hook announced. It tells the call's chat where the request does not."""

    tool_use_id = models.CharField(max_length=200, primary_key=True)
    chat = models.ForeignKey(Chat, models.CASCADE, related_name="hooked_calls")
    subagent = models.BooleanField(default=False)
    subagent_id = models.CharField(max_length=200, blank=True)
    cwd = models.TextField(blank=True, help_text="Where it was made. A subagent may have a worktree of its own.")
    at = models.DateTimeField(default=clock.now)

    def __str__(self) -> str:
        return self.tool_use_id


class Notice(models.Model):
    """A line from the server to a chat, joined or not. It is kept until a hook or a wake-up has shown it."""

    chat = models.ForeignKey(Chat, models.CASCADE, related_name="notices")
    text = models.TextField()
    wakes = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=clock.now)

    def __str__(self) -> str:
        return self.text[:80]
