from datetime import timedelta

from django.db import models

from claims.paths import Place
from rooms import clock
from rooms.models import Agent, Chat
from rooms.models.machines import machine_name


class Claim(models.Model):
    """An agent's lease on a file, or on a folder and all that is in it."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="claims")
    path = models.TextField(help_text="Absolute, with links resolved.")
    checkout = models.TextField(blank=True, help_text="The working tree that the path is in.")
    repository = models.TextField(blank=True, help_text="What that working tree shares with the others.")
    origin = models.TextField(blank=True, help_text="On a shared server, what that repository was cloned from.")
    machine = machine_name()
    minutes = models.FloatField(help_text="The length of the lease, which each of the holder's edits renews.")
    created_at = models.DateTimeField(default=clock.now)
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "path"], name="one_claim_per_path")]

    def __str__(self) -> str:
        return self.path

    @property
    def time_left(self) -> timedelta:
        return self.expires_at - clock.now()

    @property
    def place(self) -> Place:
        return Place(self.path, self.checkout, self.repository, self.origin, self.machine)


class PendingClaim(models.Model):
    """A claim that an agent is in line for. The lowest id is first."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="pending_claims")
    places = models.JSONField()
    until = models.DateTimeField(help_text="After this it holds nobody up, but can be taken up again for a while.")

    def __str__(self) -> str:
        return f"{self.agent} waits"

    @property
    def wanted(self) -> list[Place]:
        return [Place(*fields) for fields in self.places]


class Denial(models.Model):
    """Someone who was kept from a path, and is to be told when it is free."""

    agent = models.ForeignKey(Agent, models.CASCADE, null=True, blank=True, related_name="denials")
    chat = models.ForeignKey(Chat, models.CASCADE, null=True, blank=True, help_text="Only if it has joined no room.")
    path = models.TextField()
    at = models.DateTimeField(default=clock.now)

    def __str__(self) -> str:
        return self.path

    @property
    def machine(self) -> str:
        return who.machine if (who := self.agent or self.chat) else ""
