"""What a client may be able to do beyond talking and being guarded.

A capability is the module of that name in the client's folder. It is imported when it is first asked for, so it may use
Django. A client that has no such module lacks the capability.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar, cast

from bridge.clients import registry
from rooms.home.refused import Refused

if TYPE_CHECKING:
    from collections.abc import Sequence

    from bridge.waking.routes import OpenChat, Sighting
    from rooms.mail.wakeups import Wakeup
    from rooms.models import Chat

Module = TypeVar("Module")


@dataclass(frozen=True)
class Capability(Generic[Module]):
    module: str
    # What to tell someone who needs it. `{}` is the client's title.
    if_absent: str

    def of(self, client: str) -> Module | None:
        folder = registry.FOLDERS.get(client)
        return cast("Module", _load(f"{folder}.{self.module}")) if folder else None

    def require(self, client: str) -> Module:
        if found := self.of(client):
            return found
        raise Refused(self.why_absent(client))

    def why_absent(self, client: str) -> str:
        return self.if_absent.format(registry.named(client).title)

    def all(self) -> dict[str, Module]:
        """By name, for each client that has it."""
        return {client: found for client in registry.CLIENTS if (found := self.of(client))}


@cache
def _load(module: str) -> object:
    return import_module(module) if find_spec(module) else None


class Waking(Protocol):
    """Starting a turn in an idle chat. The async functions use this machine's processes and sockets."""

    def needs_hold(self, chat: Chat) -> bool:
        """Whether nothing could wake the chat once its turn is over."""

    async def discover(self) -> list[OpenChat]: ...

    async def look(self, chats: Sequence[Chat]) -> list[Sighting]: ...

    async def wake(self, chat: Chat, wakeup: Wakeup) -> bool:
        """Write by the chat's route, and say whether the client confirmed it. Refused means that nobody knows."""


WAKING = Capability[Waking]("waking", "{} cannot be woken once its turn is over.")
