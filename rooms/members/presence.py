"""Whether a message to an agent will be seen soon, as far as the server has observed."""

from enum import StrEnum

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


def of(agent: Agent) -> Presence:
    if not agent.is_member:
        return Presence.LEFT if agent.left_at else Presence.EXPECTED
    if agent.is_listening:
        return Presence.LISTENING
    if agent.chat and chats.has_lost_its_process(agent.chat):
        return Presence.AWAY
    if agent.chat and agent.chat.busy and agent.is_active:
        return Presence.BUSY
    return Presence.IDLE if agent.chat and agent.chat.wake_route else Presence.AWAY
