from django.db import models

from rooms import clock

MACHINE_LENGTH = 40


class Machine(models.Model):
    """Another computer whose agents may use this server. Its name never changes, so other rows hold just that."""

    name = models.CharField(max_length=MACHINE_LENGTH, unique=True)
    token_hash = models.CharField(max_length=64, unique=True)
    issued_at = models.DateTimeField(default=clock.now)
    revoked_at = models.DateTimeField(null=True, blank=True)
    only_rooms = models.JSONField(default=list, blank=True, help_text="The labels that it may use. Empty for any.")

    def __str__(self) -> str:
        return self.name


def machine_name() -> "models.CharField[str, str]":
    return models.CharField(max_length=MACHINE_LENGTH, blank=True, help_text="Empty for the server's own.")
