from datetime import timedelta

from django.db import models

from rooms import clock
from rooms.models import Agent


class Claim(models.Model):
    """An agent's lease on a file, or on a folder and all that is in it."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="claims")
    path = models.TextField(help_text="Absolute, with links resolved.")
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
