import os
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import cached_property
from itertools import accumulate

from django.db import models
from django.db.models import Q

from claims import paths
from claims.paths import Place
from rooms import clock
from rooms.models import Agent, Chat
from rooms.models.machines import machine_name
from rooms.repositories.checkouts import MAX_DEPTH

# How long work on other things keeps a claim past its lease. A forgotten one must not block a whole working day.
OVERTIME = timedelta(hours=4)


def above(found: Iterable[str], column: str = "key") -> Q:
    """Claims on these paths, or on a folder that holds one."""
    named = (path.split(os.sep, MAX_DEPTH + 1)[: MAX_DEPTH + 1] for path in found)
    folders = {folder for names in named for folder in accumulate(name + os.sep for name in names)}
    return Q(**{f"{column}__in": list(set(map(paths.index_key, folders)))})


def beneath(found: Iterable[str], column: str = "key") -> Q:
    """Claims on these paths, or in them. UTF-8 has no byte 0xff, so the range holds all that begins with the key."""
    spans = (Q(**{f"{column}__range": (key, key + b"\xff")}) for key in set(map(paths.index_key, found)))
    return Q(Q(pk__in=[]), *spans, _connector=Q.OR)


class Claim(models.Model):
    """An agent's lease on a file, on a folder and all that is in it, or on a resource such as `port:8000`."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="claims")
    path = models.TextField(help_text="Absolute, with links resolved.")
    checkout = models.TextField(blank=True, help_text="The working tree that the path is in.")
    repository = models.TextField(blank=True, help_text="What that working tree shares with the others.")
    origin = models.TextField(blank=True, help_text="On a shared server, what that repository was cloned from.")
    machine = machine_name()
    folding = models.PositiveSmallIntegerField(default=0, help_text="Its volume disregards: 1 case, 2 Unicode forms.")
    key = models.BinaryField(db_index=True, help_text="The path as it is looked up.")
    inner_key = models.BinaryField(db_index=True, help_text="The same for its path inside the working tree.")
    minutes = models.FloatField(help_text="The length of the lease, which starts again while the holder works.")
    created_at = models.DateTimeField(default=clock.now)
    used_at = models.DateTimeField(default=clock.now, db_index=True, help_text="When it was last claimed or edited.")
    expires_at = models.DateTimeField(db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["agent", "path"], name="one_claim_per_path")]

    def __str__(self) -> str:
        return self.path

    @classmethod
    def on(cls, place: Place, agent: Agent, minutes: float) -> "Claim":
        keys = {"key": paths.index_key(place.path), "inner_key": paths.index_key(place.in_checkout)}
        expires_at = clock.now() + timedelta(minutes=minutes)
        return cls(agent=agent, minutes=minutes, expires_at=expires_at, **keys, **place._asdict())

    @property
    def length(self) -> timedelta:
        return timedelta(minutes=self.minutes)

    def end_as_of(self, now: datetime) -> datetime:
        """The lease runs from the holder's last sign of work. A clock that was set back does not stretch it."""
        chat, end = self.agent.chat, self.expires_at
        if chat and chat.worked_at:
            worked_at = now if chat.running_calls else chat.worked_at
            end = max(end, min(worked_at, self.used_at + OVERTIME) + self.length)
        return min(end, now + self.length)

    @property
    def time_left(self) -> timedelta:
        now = clock.now()
        return self.end_as_of(now) - now

    @property
    def place(self) -> Place:
        return Place(self.path, self.checkout, self.repository, self.origin, self.machine, self.folding)


class FormerClaim(models.Model):
    """A claim that was freed because its chat ended. It holds nobody up, and is for that chat's return."""

    chat = models.ForeignKey(Chat, models.CASCADE, related_name="former_claims")
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="former_claims")
    place = models.JSONField()
    minutes = models.FloatField()
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return Place(*self.place).path


class PendingClaim(models.Model):
    """A claim that an agent is in line for. The lowest id is first."""

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="pending_claims")
    places = models.JSONField()
    until = models.DateTimeField(help_text="After this it holds nobody up, but can be taken up again for a while.")

    def __str__(self) -> str:
        return f"{self.agent} waits"

    @cached_property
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


class Copy(models.Model):
    """One version of a claimed file. Its bytes are in the home, under its digest."""

    class Source(models.TextChoices):
        HOLDER = "holder", "As its holder left it"
        UNSURE = "unsure", "By its holder or something else"
        OTHER = "other", "By something else"
        REPLACED = "replaced", "Replaced by a restore"

    name = models.BinaryField(help_text="The absolute path, which need not be text.")
    key = models.BinaryField(db_index=True, help_text="The path as it is looked up.")
    digest = models.CharField(max_length=64)
    size = models.PositiveIntegerField()
    mode = models.PositiveIntegerField(help_text="Its permissions, and whether it is a link.")
    source = models.CharField(max_length=16, choices=Source)
    holder = models.ForeignKey(Agent, models.SET_NULL, null=True, blank=True, related_name="copies")
    holder_name = models.TextField(blank=True)
    # Set from when a claim on it expires or is freed until that holder next calls.
    left_by = models.ForeignKey(Agent, models.SET_NULL, null=True, blank=True, related_name="left_copies")
    in_place = models.BooleanField(help_text="The file was like this when it was last looked at.")
    kept_at = models.DateTimeField(default=clock.now)
    lost_at = models.DateTimeField(null=True, blank=True, help_text="When something else displaced it, until restored.")

    class Meta:
        verbose_name_plural = "copies"

    def __str__(self) -> str:
        return paths.shown(self.path, "")

    @property
    def path(self) -> str:
        return os.fsdecode(bytes(self.name))


class Made(models.Model):
    """A stash or a commit, and the chat whose command made it."""

    chat = models.ForeignKey(Chat, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=10, help_text="stash or commit")
    commit = models.CharField(max_length=64, db_index=True)
    likeness = models.CharField(max_length=64, db_index=True, help_text="What stays the same through a rebase.")
    machine = machine_name()
    repository = models.TextField()
    checkout = models.TextField()
    at = models.DateTimeField(default=clock.now, db_index=True)

    def __str__(self) -> str:
        return f"{self.kind} {self.commit[:7]}"
