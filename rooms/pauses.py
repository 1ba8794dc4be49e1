"""A person's Pause: while it stands, an agent's calls are refused and nothing wakes it."""

from collections.abc import Sequence

from rooms.models import Agent, Pause
from rooms.refused import Refused


def covering(agent: Agent) -> Pause | None:
    return next((pause for pause in Pause.objects.all() if pause.covers(agent)), None)


def among(agents: Sequence[Agent]) -> list[Agent]:
    standing = list(Pause.objects.all())
    return [agent for agent in agents if any(pause.covers(agent) for pause in standing)]


def refuse_if_paused(agent: Agent) -> None:
    if pause := covering(agent):
        why = f" ({pause.reason})" if pause.reason else ""
        raise Refused(f"the human has paused you{why}. End your turn now; you will be woken when they resume.")
