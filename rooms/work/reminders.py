"""What a chat is told of itself when its model may have forgotten, and what it must hear before it edits again."""

from collections.abc import Callable, Iterable, Iterator

from rooms import clock
from rooms.core import changes, lifecycle
from rooms.core.database import store, write
from rooms.mail import handover, lines, notices
from rooms.members import agents, chats
from rooms.models import Agent, Chat, Report

Lines = Callable[[Agent], Iterable[str]]
# Beside a hook's notices, within what any client accepts from it.
REMINDER_BYTES = 3_500
LINE_LENGTH = 800

_sources: list[Lines] = []


def reminds(source: Lines) -> Lines:
    """Declare a function that yields what an agent needs to go on, one sentence to a line. It only reads.

    The lines are shown on joining, and after a compaction or a resume. Another agent's words go under its name.
    """
    _sources.append(source)
    return source


@reminds
def _role_and_ask(agent: Agent) -> Iterator[str]:
    if report := Report.objects.filter(agent=agent, reported_at__gte=agent.joined_at).first():
        yield f"{report.role and f'Your role is {report.role}. '}You last reported ({report.status}): {report.task}"
    for ask in agent.asks.open().filter(dialog=None):
        yield f"Your ask #{ask.message_id} is still open, and its answer will come as mail: {ask.text}"


def tell_loss(chat: Chat, text: str) -> None:
    """It hears this before its next edit or shell command, however long that takes, and even if it has ended."""
    chats.lost(chat, text[:LINE_LENGTH])


def tell_name_lost(agent: Agent) -> None:
    """Another chat is about to take it. One that gave the name up needs no telling."""
    if agent.chat and not agent.subagent_id and (agent.is_member or agent.ending in Chat.UNDONE_BY_RESUMING):
        tell_loss(
            agent.chat,
            f"you are no longer {agent.name} in {agent.room.label}, and have none of its mail, ask or claims: "
            "another chat took the name while this one was away. "
            "Leave `me` out to get a new one, and claim again before you edit.",
        )


def is_due(chat: Chat) -> bool:
    return chat.reminder_due or bool(chat.losses)


def take(chat: Chat) -> tuple[list[str], list[str]]:
    """What the chat has lost, and the reminder of what it has. One that had ended is first put back in its rooms."""
    with write():
        chat.refresh_from_db()
        own = []
        if chat.reminder_due and not chat.ended_at:
            _come_back(chat)
            chat.refresh_from_db(fields=["losses"])
            own = [agent for agent in agents.members_of(chat) if not agent.subagent_id]
        losses = lines.fitting((f"{notices.SIGNATURE} {loss}" for loss in chat.losses), REMINDER_BYTES)
        chats.reminded(chat, losses_told=len(losses))
        said = [f"{notices.SIGNATURE} you are {agent.name} in the room {agent.room.label}." for agent in own]
        for index, agent in enumerate(own):
            said[index] = "\n".join([said[index], *lines_for(agent, REMINDER_BYTES // len(own))])
    return losses, said


def lines_for(agent: Agent, budget: int = REMINDER_BYTES) -> list[str]:
    said = (" ".join(line.split())[:LINE_LENGTH] for source in _sources for line in source(agent))
    return lines.fitting((f"  {line}" for line in said), budget)


def _come_back(chat: Chat) -> None:
    """Into the rooms that it left only by ending, under the names that nobody has taken since."""
    for agent in chat.agents.select_related("room").filter(left_at__isnull=False, ending__in=Chat.UNDONE_BY_RESUMING):
        store(agent, left_at=None, ending="", seen_at=clock.now())
        handover.catch_up(agent)
        changes.announce(changes.of_room(agent.room_id), changes.WAKE)
    lifecycle.chat_came_back.send(sender=None, chat=chat)
