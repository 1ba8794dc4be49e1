"""Who is under a person's Pause. While it lasts, an agent's calls are refused and nothing wakes it."""

from collections.abc import Sequence

from rooms.home.refused import Refused
from rooms.models import Agent, Chat, Pause, Room


def in_force() -> list[Pause]:
    return list(Pause.objects.order_by("pk"))


def covering(agent: Agent) -> Pause | None:
    return next((pause for pause in in_force() if pause.covers(agent)), None)


def among(agents: Sequence[Agent]) -> list[Agent]:
    pauses = in_force() if agents else []
    return [agent for agent in agents if any(pause.covers(agent) for pause in pauses)]


def of_chat(chat: Chat) -> Pause | None:
    """A pause under any of its names stops the whole chat. One that has joined no room is never paused."""
    pauses = in_force()
    members = list(chat.agents.filter(left_at=None)) if pauses else []
    return next((pause for pause in pauses if any(map(pause.covers, members))), None)


def lifted_by_resuming(target: Agent | Room | None) -> list[Pause]:
    """Its own pause or, if it has none, those within it. One that only a wider pause stops cannot be resumed."""
    pauses = in_force()
    if own := [pause for pause in pauses if (pause.agent or pause.room) == target]:
        return own
    if target is None:
        return pauses
    room = target.room if isinstance(target, Agent) else target
    if wider := next((pause for pause in pauses if not pause.agent and pause.room in (None, room)), None):
        flag = f"--room {wider.room.label}" if wider.room else "--all"
        raise Refused(f"{target} is stopped by the pause of {wider}. Lift that with `meat-proxy resume {flag}`.")
    return [pause for pause in pauses if pause.agent and pause.agent.room == target]


def explanation(pause: Pause) -> str:
    why = f" ({pause.reason})" if pause.reason else ""
    return (
        f"the human has paused you{why}. Call no other tool and end your turn now. "
        "Your mail and claims are kept, and you will be woken when they resume."
    )


def refuse_if_paused(agent: Agent) -> None:
    if pause := covering(agent):
        newcomer = f"the human has paused {pause}, so nobody can join. End your turn now and say so."
        raise Refused(explanation(pause) if agent.is_member else newcomer)
