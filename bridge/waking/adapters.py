from collections.abc import Sequence
from typing import Protocol

from bridge.clients.claude import wake as claude
from bridge.clients.codex import wake as codex
from bridge.waking.routes import OpenChat, Sighting
from rooms.mail.wakeups import Wakeup
from rooms.models import Chat


class Adapter(Protocol):
    """One client's part in waking. Its async functions use this machine's processes and sockets."""

    def needs_hold(self, chat: Chat) -> bool: ...

    async def discover(self) -> list[OpenChat]: ...

    async def look(self, chats: Sequence[Chat]) -> list[Sighting]: ...

    async def wake(self, chat: Chat, wakeup: Wakeup) -> bool:
        """Write by the chat's route, and say whether the client confirmed it. Refused means that nobody knows."""


ADAPTERS: dict[str, Adapter] = {"claude": claude, "codex": codex}


def needs_hold(chat: Chat) -> bool:
    """Whether nothing could wake the chat once its turn is over."""
    return ADAPTERS[chat.client].needs_hold(chat)
