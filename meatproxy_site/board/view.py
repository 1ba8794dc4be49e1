from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from django.http import QueryDict
from django.shortcuts import get_object_or_404
from django.urls import reverse

from rooms.members import names, presence, troubles
from rooms.models import Agent, Pause, Room
from rooms.transcripts import read_marks


@dataclass
class View:
    """What one browser tab is looking at. It is made anew for each render, so it may keep what it has read."""

    # None on All rooms, and on a page.
    room: Room | None = None
    # The name of a page, or nothing for a transcript.
    page: str = ""
    params: QueryDict = field(default_factory=QueryDict)
    # Whether the account has a permission, so that no link is shown which it cannot follow.
    may: Callable[[str], bool] = lambda permission: False

    @classmethod
    def of(cls, params: QueryDict, label: str = "", page: str = "") -> Self:
        return cls(get_object_or_404(Room, key=names.key_of(label)) if label else None, page, params)

    def seen_by(self, account: Any) -> Self:
        self.may = lambda permission: account.is_staff and account.has_perm(permission)
        return self

    @property
    def agent(self) -> str:
        """The name that the transcript is filtered by. A search covers everyone."""
        return "" if self.query else self.params.get("agent", "").strip()

    @property
    def query(self) -> str:
        return self.params.get("q", "").strip()

    @property
    def url(self) -> str:
        if self.page:
            return reverse(self.page)
        return reverse("room", args=[self.room.label]) if self.room else reverse("all-rooms")

    @cached_property
    def every_room(self) -> list[Room]:
        """In the order of their labels, each with its `unread` count."""
        return list(read_marks.with_counts(Room.objects.order_by("key")))

    @property
    def archived_rooms(self) -> list[Room]:
        return [room for room in self.every_room if room.archived_at]

    @property
    def rooms(self) -> list[Room]:
        """The rooms in view: this one, or all that are not archived."""
        return [self.room] if self.room else [room for room in self.every_room if not room.archived_at]

    @cached_property
    def pauses(self) -> list[Pause]:
        """All that stand, oldest first."""
        return list(Pause.objects.select_related("room", "agent__room").order_by("pk"))

    def is_brief(self, panel: str) -> bool:
        """All rooms opens quickly for a large team by showing a panel's first rows, until "more" is followed."""
        return not self.room and self.params.get("more") != panel

    def is_paused(self, agent: Agent) -> bool:
        return agent.is_member and any(pause.covers(agent) for pause in self.pauses)

    def presence_of(self, agent: Agent) -> str:
        """A paused chat may be in the middle of a turn, but it is not busy with anything."""
        if stopped := troubles.chat_of(agent):
            return stopped.trouble
        if agent.ending:
            return "ended"
        return "paused" if self.is_paused(agent) else presence.of(agent).value
