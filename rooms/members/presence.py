"""Whether a message to an agent will be seen soon, as far as the server has observed."""

from enum import StrEnum

from rooms.home.trouble import TroubleKind
from rooms.members import chats
from rooms.models import Agent


class Presence(StrEnum):
    LISTENING = "listening"
    BUSY = "busy"
    # Between turns, with a way to wake it.
    IDLE = "idle"
    # Nobody is listening.
    AWAY = "away"
    LEFT = "left"
    EXPECTED = "not joined"


REACHABLE = (Presence.LISTENING, Presence.BUSY, Presence.IDLE)


def is_gone(agent: Agent) -> bool:
    """Its chat is over, though the server may not have recorded that yet. Those who only read go by this."""
    return agent.chat is not None and not chats.is_alive(agent.chat)


def of(agent: Agent) -> Presence:
    if not agent.is_member:
        return Presence.LEFT if agent.left_at else Presence.EXPECTED
    if agent.chat and agent.chat.trouble == TroubleKind.DIED:
        return Presence.AWAY
    if agent.is_listening:
        return Presence.LISTENING
    if is_gone(agent):
        return Presence.AWAY
    if agent.chat and agent.chat.busy and agent.is_active:
        return Presence.BUSY
    return Presence.IDLE if agent.chat and agent.chat.wake_route else Presence.AWAY
