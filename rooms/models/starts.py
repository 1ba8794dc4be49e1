from django.db import models

from rooms.models.chats import Chat
from rooms.models.members import Agent
from rooms.repositories.diffs.bases import Base


class Start(models.Model):
    """Where work in a checkout on the server's own machine began. Without an agent, it holds for all who work there."""

    checkout = models.TextField()
    agent = models.ForeignKey(Agent, models.CASCADE, null=True, blank=True, related_name="starts")
    chat = models.ForeignKey(Chat, models.SET_NULL, null=True, blank=True, related_name="+")
    stored_base = models.JSONField()

    def __str__(self) -> str:
        return f"{self.checkout} from {self.base}"

    @property
    def base(self) -> Base:
        return Base(*self.stored_base)
