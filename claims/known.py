"""The claimed paths, kept from one hook to the next. They say where to look, and the rows then decide."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from django.db.models import Count, Max

from claims.claimed import ClaimedPaths
from claims.models import Claim
from rooms.models import Agent, Chat
from rooms.repositories.resources import is_resource

# As in `Chat.identity`. An agent that no chat goes by has only a machine.
Holder = tuple[str, str | None, str | None]


class Held(NamedTuple):
    agent_id: int
    holder: Holder
    path: str


@dataclass
class Snapshot:
    """The claims as they once were, by id. It is replaced whole, so any thread may read it."""

    claims: dict[int, Held] = field(default_factory=dict)
    against: dict[Holder | str, ClaimedPaths] = field(default_factory=dict)

    @cached_property
    def version(self) -> tuple[int, int]:
        """Ids only rise, so the same newest id and count mean the same claims."""
        return max(self.claims, default=0), len(self.claims)

    @cached_property
    def on_files(self) -> list[Held]:
        return [held for held in self.claims.values() if not is_resource(held.path)]

    @cached_property
    def holders(self) -> set[Holder]:
        return {held.holder for held in self.on_files}

    @cached_property
    def depth(self) -> int:
        """Of the deepest claim."""
        return max((held.path.count(os.sep) for held in self.claims.values()), default=0)

    @cached_property
    def chatless(self) -> set[int]:
        return {held.agent_id for held in self.claims.values() if not held.holder[1]}


class Known:
    def __init__(self) -> None:
        self.latest = Snapshot()

    def refresh(self) -> bool:
        """Read what has changed, on `in_reader`'s thread. Returns whether there are claims."""
        (newest, count), last = Claim.objects.aggregate(Max("pk"), Count("pk")).values(), self.latest
        # A chat that takes a name which had none takes its claims with it.
        if last.chatless and Agent.objects.filter(pk__in=last.chatless).exclude(chat=None).exists():
            self.latest = Snapshot(_claims_after(0))
        elif (newest or 0, count) != last.version:
            claims = last.claims | _claims_after(last.version[0])
            if len(claims) > count:
                claims = {pk: claims[pk] for pk in Claim.objects.values_list("pk", flat=True) if pk in claims}
            self.latest = Snapshot(claims if len(claims) >= count else _claims_after(0))
        return bool(self.latest.claims)

    def has_others(self, chat: Chat) -> bool:
        return bool(self.latest.holders - {chat.identity})

    def against(self, chat: Chat) -> ClaimedPaths:
        """What others hold on this chat's machine, as of the last `refresh`."""
        now, who = self.latest, chat.identity
        key = who if who in now.holders else chat.machine  # All who hold nothing face the same.
        if key not in now.against:
            here = (held for held in now.on_files if held.holder[0] == chat.machine)
            now.against[key] = ClaimedPaths(held.path for held in here if held.holder != who)
        return now.against[key]


def _claims_after(pk: int) -> dict[int, Held]:
    chat = ("machine", "agent__chat__client", "agent__chat__session_id")
    rows = Claim.objects.filter(pk__gt=pk).values_list("pk", "agent", "path", *chat)
    return {pk: Held(agent_id, tuple(holder), path) for pk, agent_id, path, *holder in rows}
