"""Who is under a person's Pause. While it lasts, an agent's calls are refused and nothing wakes it."""

from collections.abc import Sequence

from django.db.models import Exists, OuterRef, Q

from rooms.home.refused import Refused
from rooms.models import Agent, Chat, Pause, Room


def in_force() -> list[Pause]:
    """Oldest first. Every call asks and there are seldom any, so the query does not sort."""
    return sorted(Pause.objects.all(), key=lambda pause: pause.pk)


def covering(agent: Agent) -> Pause | None:
    return next((pause for pause in in_force() if pause.covers(agent)), None)


def one_covers(path: str = "") -> Exists:
    """The same within a query of agents, or of rows that lead to one by a path such as `agent__`."""
    own, rooms = Q(agent=OuterRef(f"{path}pk")), Q(room=OuterRef(f"{path}room"))
    return Exists(Pause.objects.filter(own | rooms | Q(agent=None, room=None)))


def among(agents: Sequence[Agent]) -> list[Agent]:
    pauses = in_force() if agents else []
    return [agent for agent in agents if any(pause.covers(agent) for pause in pauses)]


def of_chat(chat: Chat) -> Pause | None:
    """A pause under any of its names stops the whole chat. One in no room is stopped by a pause of everything."""
    return _of_chat(chat, in_force())


def stopping(agent: Agent, pauses: Sequence[Pause]) -> Pause | None:
    """Of these, one that covers the agent, or its chat under another name."""
    own = next((pause for pause in pauses if pause.covers(agent)), None)
    return own or (_of_chat(agent.chat, pauses) if pauses and agent.is_member and agent.chat else None)


def _of_chat(chat: Chat, pauses: Sequence[Pause]) -> Pause | None:
    members = list(chat.agents.filter(left_at=None)) if pauses and chat.pk else []
    over_all = (pause for pause in pauses if not (pause.agent_id or pause.room_id))
    return next((pause for pause in pauses if any(map(pause.covers, members))), None) or next(over_all, None)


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
        "Your mail and claims are kept. You go on once they press Resume on the board or run `meat-proxy resume`."
    )


def refuse_if_paused(agent: Agent) -> None:
    if pause := stopping(agent, in_force()):
        newcomer = f"the human has paused {pause}, so nobody can join. End your turn now and say so."
        raise Refused(explanation(pause) if agent.is_member else newcomer)
