from collections.abc import Sequence

from rooms import pauses, presence
from rooms.models import Agent


def of(agents: Sequence[Agent]) -> dict[int, str]:
    """By agent id. A paused chat may be in the middle of a turn, but it is not busy with anything."""
    paused = set(pauses.among([agent for agent in agents if agent.is_member]))
    return {agent.pk: "paused" if agent in paused else presence.of(agent).value for agent in agents}
