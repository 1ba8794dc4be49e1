"""The life of a chat: first heard of, heard of again, ended."""

from collections.abc import Callable

from rooms import clock
from rooms.core import changes
from rooms.core.database import store, write
from rooms.home import processes
from rooms.members import departures
from rooms.models import Chat

# A chat has started or been resumed, and nobody has looked at how to wake it.
STARTED = "chats:started"
# Among a chat's running calls, it stands for those that outlast its turn.
IN_BACKGROUND = "background"


def find(client: str, session_id: str, machine: str = "") -> Chat | None:
    return Chat.objects.filter(client=client, session_id=session_id, machine=machine).first()


def record(
    client: str,
    session_id: str,
    machine: str = "",
    *,
    cwd: str = "",
    pid: int | None = None,
    observe: Callable[[Chat], dict[str, object]] = lambda chat: {},
    **facts: object,
) -> Chat:
    """Note a sign of life, with any fields that came with it. A chat that had ended has been resumed.

    `observe` gives the fields that depend on what was known before.
    """
    with write():
        known = find(client, session_id, machine)
        chat = known or Chat.objects.create(client=client, session_id=session_id, machine=machine)
        if not known or chat.ended_at:
            changes.announce(STARTED)
        facts = {**facts, **observe(chat), "ended_at": None, "cwd": cwd or chat.cwd}
        if pid and not machine and (pid != chat.pid or chat.ended_at):
            # A pid from inside a container may mean nothing here. Without a start time, it is never judged.
            facts |= {"pid": pid, "pid_started": processes.started_at(pid)}
        update(chat, **facts)
    return chat


def calls_ended(chat: Chat) -> dict[str, object]:
    """The fields of a chat whose turn is over, as after Esc. If it was running a tool, it worked until now."""
    left = [call for call in chat.running_calls if call == IN_BACKGROUND]
    return {"running_calls": left, "worked_at": clock.now()} if left != chat.running_calls else {}


def update(chat: Chat, **facts: object) -> None:
    if facts.get("busy") is False:
        facts |= calls_ended(chat)
    changed = {field: value for field, value in facts.items() if getattr(chat, field) != value}
    if not changed:
        return
    with write():
        store(chat, **changed)
        if changed.keys() & {"busy", "wake_route", "ended_at", "prompted_at"}:
            changes.announce(changes.of_chat(chat.pk), *room_topics(chat))
        if changed.keys() & {"busy", "wake_route"} and not (chat.busy or chat.ended_at):
            changes.announce(changes.WAKE)


def room_topics(chat: Chat) -> list[str]:
    return [changes.of_room(room_id) for room_id in chat.agents.values_list("room_id", flat=True)]


def end(chat: Chat) -> None:
    """Its claims are freed, its waiters retire, and its names are open."""
    with write():
        update(chat, ended_at=chat.ended_at or clock.now(), busy=False, wake_route="", waiter=0, woken_by="")
        # If it is ever resumed, that is not for what happened before it closed.
        chat.notices.update(wakes=False)
        for agent in chat.agents.filter(left_at=None):
            departures.leave(agent)


def end_others_in_process(chat: Chat) -> None:
    """For a process that runs one chat at a time."""
    if chat.pid and chat.pid_started:
        for other in Chat.objects.filter(client=chat.client, pid=chat.pid, ended_at=None).exclude(pk=chat.pk):
            end(other)


def has_lost_its_process(chat: Chat) -> bool:
    return bool(chat.pid and chat.pid_started and not processes.is_running(chat.pid, chat.pid_started))


def end_if_gone(chat: Chat) -> bool:
    """Whether the chat is over, counting a process that died without a word."""
    if not chat.ended_at and has_lost_its_process(chat):
        end(chat)
    return chat.ended_at is not None
