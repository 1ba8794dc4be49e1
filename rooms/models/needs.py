"""What is remembered about needs. The needs themselves are worked out at each look."""

from django.db import models

from rooms import clock


class NeedRecord(models.Model):
    """A need that has been given a number, which is this row's id."""

    key = models.TextField(unique=True)
    noted_at = models.DateTimeField(default=clock.now)
    hidden = models.BooleanField(default=False, help_text="The human dismissed it.")
    alerted = models.JSONField(default=list, blank=True, help_text="The marks of the services that it was sent to.")

    def __str__(self) -> str:
        return self.key


class AlertOutcome(models.Model):
    """How the last alert to one service went. The service's URL is not stored."""

    mark = models.CharField(max_length=16, unique=True, help_text="Tells the service from others.")
    at = models.DateTimeField(default=clock.now)
    failure = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.failure or "sent"
