from datetime import datetime

from django.db import models

from rooms import clock
from rooms.core import changes
from rooms.models.chats import Chat
from rooms.models.machines import machine_name

NAME_LENGTH = 64
LABEL_LENGTH = 100


class Room(models.Model):
    """Where a repository's agents meet. An ad-hoc room has a label and no repository."""

    label = models.CharField(max_length=LABEL_LENGTH)
    key = models.TextField(unique=True, help_text="The label as it is matched.")
    repository = models.TextField(null=True, blank=True, unique=True, help_text="What all its checkouts share.")
    origin = models.TextField(blank=True, db_index=True, help_text="On a shared server, what its clones came from.")
    folder = models.TextField(blank=True, help_text="Its main checkout on the server's own machine.")
    sighting = models.JSONField(null=True, blank=True, editable=False, help_text="How its repository is known again.")
    former_folders = models.JSONField(default=list, blank=True, help_text="Where it was moved from, the latest first.")
    created_at = models.DateTimeField(default=clock.now)
    last_task = models.PositiveIntegerField(default=0, db_default=0, editable=False, help_text="No number is reused.")
    archived_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.label


class Agent(models.Model):
    """A name in a room, and the chat that goes by it."""

    room = models.ForeignKey(Room, models.CASCADE, related_name="agents")
    name = models.CharField(max_length=NAME_LENGTH)
    key = models.TextField(help_text="The name as it is matched.")
    chat = models.ForeignKey(Chat, models.SET_NULL, null=True, blank=True, related_name="agents")
    subagent_id = models.CharField(max_length=200, blank=True, help_text="Set if the name is a subagent's own.")
    machine = machine_name()
    checkout = models.TextField(blank=True)
    called_from = models.TextField(blank=True, help_text="The checkout of its chat's folder. It may name another.")
    branch = models.TextField(blank=True)
    joined_at = models.DateTimeField(null=True, blank=True, help_text="Empty while mail awaits its first call.")
    seen_at = models.DateTimeField(null=True, blank=True, help_text="Its last tool call or parked wait.")
    left_at = models.DateTimeField(null=True, blank=True)
    ending = models.CharField(
        max_length=16, blank=True, choices=Chat.Ending, help_text="Why its chat ended, if that is how it left."
    )
    earlier_chat_until = models.DateTimeField(
        null=True, blank=True, help_text="What was sent to this name until then was for another chat."
    )
    listening_until = models.DateTimeField(null=True, blank=True)
    wait_ticket = models.CharField(max_length=32, blank=True, help_text="Only the wait with this ticket takes mail.")
    waits_for = models.TextField(blank=True, help_text="The key of the one sender that its latest wait was for.")
    last_read = models.JSONField(
        null=True, blank=True, editable=False, help_text="Deliveries that may be on their way."
    )
    missed_some = models.BooleanField(default=False, help_text="It has yet to be pointed to `history`.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["room", "key"], name="one_agent_per_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def address(self) -> str:
        return f"{self.name}@{self.room.label}"

    @property
    def topics(self) -> list[str]:
        """What its parked tool calls and its chat's parked hooks watch."""
        return [changes.of_agent(self.pk), *([changes.of_chat(self.chat_id)] if self.chat_id else [])]

    @property
    def is_member(self) -> bool:
        return self.joined_at is not None and self.left_at is None

    @property
    def is_listening(self) -> bool:
        return self.listening_until is not None and self.listening_until > clock.now()

    @property
    def is_active(self) -> bool:
        """A member that has not fallen silent."""
        return self.was_active(clock.now())

    def was_active(self, at: datetime) -> bool:
        """Counting what has been heard of it since. A subagent's name lives only by its own calls."""
        if not self.is_member:
            return False
        if self.has_called_lately(at):
            return True
        return bool(self.chat and not self.subagent_id and self.chat.shows_life(at))

    def has_called_lately(self, at: datetime) -> bool:
        return self.is_listening or (self.seen_at is not None and self.seen_at > at - clock.SILENCE)

    @property
    def is_hooked(self) -> bool:
        """Without hooks, only its calls to Meat Proxy can be seen or refused, and it can always edit."""
        return bool(self.chat and self.chat.hooked_at)

    @property
    def earlier_chats_mail(self) -> models.Q:
        """Among its deliveries, those that were addressed to another chat of this name."""
        if not self.earlier_chat_until:
            return models.Q(pk__in=[])
        return models.Q(message__created_at__lte=self.earlier_chat_until) & ~models.Q(message__recipient_name="")

    def address_from(self, room: Room) -> str:
        return self.name if self.room_id == room.pk else self.address

    def is_same_as(self, other: "Agent") -> bool:
        """A chat is also itself under the same name in another room."""
        shares_a_chat = self.chat_id is not None and self.chat_id == other.chat_id
        return self.pk == other.pk or (shares_a_chat and self.key == other.key)


class Pause(models.Model):
    """A person's order to stop: for one agent, for a room, or with neither, for everything."""

    room = models.ForeignKey(Room, models.CASCADE, null=True, blank=True, related_name="pauses")
    agent = models.ForeignKey(Agent, models.CASCADE, null=True, blank=True, related_name="pauses")
    reason = models.TextField(blank=True)
    chats = models.ManyToManyField(Chat, blank=True, related_name="stopped_by", help_text="Those that ran into it.")
    created_at = models.DateTimeField(default=clock.now)

    def __str__(self) -> str:
        return str(self.agent or self.room or "everything")

    def covers(self, agent: Agent) -> bool:
        return self.agent_id == agent.pk if self.agent_id else self.room_id in (None, agent.room_id)
