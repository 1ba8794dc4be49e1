"""The one owner of a chat's state. Others report what they observed, and only this module writes a `Chat`."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import NamedTuple

from rooms import clock
from rooms.core import changes, lifecycle
from rooms.core.database import sole, store, write
from rooms.home import processes
from rooms.home.trouble import Trouble, TroubleKind, Usage
from rooms.members import agents
from rooms.models import Chat

Ending = Chat.Ending

# A chat has started or been resumed, and nobody has looked at how to wake it.
STARTED = "chats:started"
# A way into a chat was found, which also leads to the processes behind it.
REACHED = "chats:reached"
# Among a chat's running calls, it stands for those that outlast its turn.
IN_BACKGROUND = "background"
# More than any client runs at once.
MAX_RUNNING = 50
# A chat that is never resumed must not collect them for ever.
MAX_LOSSES = 20
# A line on a card. A client's own account of an error can run to pages.
DETAIL_LENGTH = 240
# A limit whose reset has passed by our clock, and not by the vendor's, is tried again after this long.
LATE_RESET = timedelta(minutes=1)


def find(client: str, session_id: str, machine: str = "") -> Chat | None:
    return sole(Chat.objects.filter(client=client, session_id=session_id, machine=machine))


def is_alive(chat: Chat) -> bool:
    """It has not ended, and its process runs if it has a known one. Ask before the write lock, never inside it."""
    if chat.ended_at:
        return False
    return not (chat.pid and chat.pid_started) or processes.is_running(chat.pid, chat.pid_started)


# Starting and ending


@contextmanager
def hearing_from(
    client: str, session_id: str, machine: str = "", *, cwd: str = "", pid: int | None = None
) -> Iterator[Chat]:
    """A sign of life: the chat is new, known or resumed. Report what else it showed inside, as part of one write."""
    # A pid from inside a container may mean nothing here. Without a start time, it is never judged.
    process = {"pid": pid, "pid_started": processes.started_at(pid)} if pid and not machine else {}
    with write():
        known = find(client, session_id, machine)
        chat = known or Chat.objects.create(client=client, session_id=session_id, machine=machine)
        if not known or chat.ended_at:
            changes.announce(STARTED)
            trouble_over(chat)
        elif pid == chat.pid:
            process = {}
        if chat.ended_at:
            may_have_forgotten(chat)
        _change(chat, ended_at=None, ending="", closing_at=None, cwd=cwd or chat.cwd, **process)
        yield chat


def started_afresh(chat: Chat, *, names_its_process: bool) -> None:
    """A resumed chat may be in another process now, and of another version."""
    process = {} if names_its_process else {"pid": None, "pid_started": None}
    _change(chat, wake_route="", wake_faults={}, waiter=0, reminder_due=True, **process)
    changes.announce(STARTED)


def found_in_process(chat: Chat, pid: int, started: float | None) -> None:
    _change(chat, pid=pid, pid_started=started)


def found_in_window(chat: Chat, variables: dict[str, str]) -> None:
    _change(chat, window_variables=variables)


def called_on(chat: Chat, connection: str) -> None:
    """An MCP connection serves one chat at a time."""
    with write():
        Chat.objects.filter(connection=connection, machine=chat.machine).exclude(pk=chat.pk).update(connection="")
        _change(chat, connection=connection)


def may_have_replaced(chat: Chat, session_ids: list[str]) -> None:
    """One of these chats was cleared to start it, and its client does not say which."""
    _change(chat, may_replace=session_ids)


def replaced_others_in_its_process(chat: Chat, *, by_clearing: bool) -> None:
    """For a process that runs one chat at a time."""
    if chat.pid and chat.pid_started:
        for other in Chat.objects.filter(client=chat.client, pid=chat.pid, ended_at=None).exclude(pk=chat.pk):
            if by_clearing or other.closing_at:
                end(other, Ending.CLEARED if by_clearing else Ending.CLOSED)


def seems_to_close(chat: Chat) -> None:
    """Its client has reported an end that may be none. It keeps all that it has until a look at the client tells."""
    _change(chat, closing_at=clock.now(), **_idle(chat))
    changes.announce(STARTED)


def stayed_open(chat: Chat) -> None:
    _change(chat, closing_at=None)
    changes.announce(changes.WAKE)


def go_on_as(chat: Chat, session_id: str) -> Chat:
    """It takes the new id, in a process that is yet to be heard from. Returns the chat that stays under the old one."""
    with write():
        old_id, client = chat.session_id, {"client": chat.client, "machine": chat.machine}
        Chat.objects.filter(session_id=session_id, **client).delete()
        unheard: dict[str, object] = {
            "pid": None,
            "pid_started": None,
            "environment": {},
            "connection": "",
            "transcript": "",
        }
        _change(chat, session_id=session_id, wake_route="", waiter=0, woken_by="", reminder_due=True, **unheard)
        if not chat.ended_at:
            seems_to_close(chat)
        lifecycle.chat_moved.send(sender=None, chat=chat)
        return Chat.objects.create(session_id=old_id, cwd=chat.cwd, ended_at=clock.now(), ending=Ending.MOVED, **client)


def end(chat: Chat, why: Ending) -> None:
    """Its claims are freed, its waiters retire, and its names are open. The first reason stands."""
    with write():
        if not chat.ended_at:
            if chat.trouble == TroubleKind.DIED and why in (Ending.CLOSED, Ending.VANISHED):
                why = Ending.DIED  # Its client has only now noticed.
            _change(
                chat,
                ended_at=clock.now(),
                ending=why,
                closing_at=None,
                wake_route="",
                waiter=0,
                woken_by="",
                **_idle(chat),
            )
            if why == Ending.DIED and chat.trouble != TroubleKind.DIED:
                in_trouble(chat, Trouble(TroubleKind.DIED, "Its process ended without closing the chat."))
            lifecycle.chat_ended.send(sender=None, chat=chat)
            if chat.trouble != TroubleKind.DIED:
                trouble_over(chat)
        # If it is ever resumed, that is not for what happened before it closed.
        chat.notices.update(wakes=False)
        for agent in chat.agents.filter(left_at=None):
            agents.leave(agent)


def end_the_dead(**which: object) -> None:
    """End the chats, among those that match, whose process died without a word.

    Inside the write lock a rule goes by `ended_at` alone. If a dead chat would be in its way, it calls this first.
    """
    for chat in Chat.objects.filter(ended_at=None, pid_started__isnull=False, **which).distinct():
        if not is_alive(chat):
            with write():
                # It may have been resumed in another process since the look.
                if same := Chat.objects.filter(pk=chat.pk, pid=chat.pid, pid_started=chat.pid_started).first():
                    end(same, Ending.CLOSED if same.closing_at else Ending.DIED)


# What it is to be told


def may_have_forgotten(chat: Chat) -> None:
    _change(chat, reminder_due=True)


def lost(chat: Chat, text: str) -> None:
    with write():
        chat.refresh_from_db(fields=["losses"])
        _change(chat, losses=list(dict.fromkeys([*chat.losses, text]))[-MAX_LOSSES:])


def reminded(chat: Chat, *, losses_told: int) -> None:
    _change(chat, reminder_due=False, losses=chat.losses[losses_told:])


# Turns and work


class Work(NamedTuple):
    """A tool call that began or ended. Work keeps a chat's claims."""

    call_id: str
    is_running: bool
    # Its name, as it begins.
    tool: str = ""


def hook_fired(
    chat: Chat,
    environment: dict[str, str],
    work: Work | None,
    *,
    permission_mode: str = "",
    mid_turn: bool = False,
    transcript: str = "",
) -> None:
    seen: dict[str, object] = {"hooked_at": clock.now(), "environment": environment}
    if transcript and not chat.machine:
        seen["transcript"] = transcript
    if work:
        running = [call for call in chat.running_calls if call != work.call_id] + [work.call_id] * work.is_running
        seen |= {"worked_at": clock.now(), "running_calls": running[-MAX_RUNNING:]}
        tools = {call: tool for call, tool in chat.running_tools.items() if call in running and call != work.call_id}
        begun = {work.call_id: [work.tool, clock.now().isoformat()]} if work.tool else {}
        seen["running_tools"] = dict(list(tools.items())[-MAX_RUNNING:]) | begun
    _change(chat, **seen, permission_mode=permission_mode[:64] or chat.permission_mode, busy=chat.busy or mid_turn)


def prompted(chat: Chat) -> None:
    _change(chat, prompted_at=clock.now(), **_calls_ended(chat))


def reached_stop(chat: Chat, *, leaves_work_running: bool) -> None:
    """Between turns no call is running, though one that failed or was refused has had no hook to say so."""
    if leaves_work_running or chat.running_calls:
        _change(chat, worked_at=clock.now(), running_calls=[IN_BACKGROUND] if leaves_work_running else [])


def left_stop(chat: Chat, *, goes_on: bool) -> None:
    """Its Stop hook has ended the turn, or else holds the chat or has given it more to do."""
    with write():
        chat.refresh_from_db()
        if goes_on and not chat.ended_at:
            _change(chat, busy=True)
        else:
            turn_ended(chat)


def turn_ended(chat: Chat) -> None:
    _change(chat, **_idle(chat))


# Trouble


def in_trouble(chat: Chat, trouble: Trouble) -> None:
    """A second report of the same kind only adds to what is known: it is the same stop."""
    detail = " ".join(trouble.detail[: 4 * DETAIL_LENGTH].split())[:DETAIL_LENGTH]
    until = trouble.until and (trouble.until if trouble.until > clock.now() else clock.now() + LATE_RESET)
    facts = {"trouble_detail": detail, "trouble_until": until, "trouble_cause": trouble.cause}
    with write():
        if chat.trouble == trouble.kind:
            _change(chat, **{name: value for name, value in facts.items() if value})
            return
        trouble_over(chat)
        _change(chat, trouble=trouble.kind.value, trouble_since=clock.now(), **facts)
        lifecycle.trouble_began.send(sender=None, chat=chat)


def trouble_over(chat: Chat) -> None:
    if kind := chat.trouble:
        with write():
            _change(chat, trouble="", trouble_detail="", trouble_until=None, trouble_cause="")
            lifecycle.trouble_ended.send(sender=None, chat=chat, kind=kind)


def used(chat: Chat, usage: Usage) -> None:
    _change(chat, usage=chat.usage | {name: value for name, value in usage._asdict().items() if value is not None})


# Waking


def route_found(chat: Chat, route: str) -> None:
    if route not in (*chat.wake_faults, chat.wake_route):
        _change(chat, wake_route=route)
        changes.announce(REACHED)


def route_failed(chat: Chat, route: str, reason: str) -> None:
    """The chat goes by the next route from now on, and `meat-proxy status` says why."""
    remaining = "" if chat.wake_route == route else chat.wake_route
    _change(chat, wake_faults=chat.wake_faults | {route: reason}, wake_route=remaining)


def forget_failed_routes() -> None:
    """A restart of the server may have brought an upgrade, so every route gets another try."""
    Chat.objects.filter(ended_at=None).update(wake_faults={})


def waiter_came(chat: Chat, ticket: int, route: str) -> None:
    _change(chat, waiter=ticket, wake_route=route)
    changes.announce(changes.of_chat(chat.pk))  # An older waiter finds that it has lost its place.


def waiter_left(chat: Chat, route_without_it: str) -> None:
    _change(chat, waiter=0, wake_route=route_without_it)


def forget_waiters() -> None:
    """At the server's start. A waiter that is still there is signalled, and says so again."""
    with write():
        waiting = Chat.objects.exclude(waiter=0)
        changes.announce(*map(changes.of_chat, waiting.values_list("pk", flat=True)))
        waiting.update(waiter=0)


def begin_waking(chat: Chat, route: str) -> bool:
    """False if the chat is not idle, or no longer has this route."""
    with write():
        chat.refresh_from_db()
        # Without hooks, nothing would say when the turn is over, so such a chat never counts as busy.
        is_hooked = chat.hooked_at is not None
        if chat.ended_at or chat.closing_at or chat.wake_route != route or (chat.busy and is_hooked):
            return False
        if chat.trouble in (TroubleKind.LIMIT, TroubleKind.DIED):  # The turn would only fail again, or run unseen.
            return False
        _change(chat, woken_by=route, woken_at=clock.now(), busy=is_hooked)
    return True


def wakeup_not_sent(chat: Chat) -> None:
    """This signals no wake-up, or a route that is down would be tried in a loop."""
    with write():
        Chat.objects.filter(pk=chat.pk).exclude(woken_by="").update(busy=False, woken_by="")
        changes.announce(*_room_topics(chat))


def woke(chat: Chat, *, by_our_wakeup: bool) -> None:
    """A hook has followed a wake-up. One that was given up on can come through late, as when a person approves it."""
    faults = {route: why for route, why in chat.wake_faults.items() if not (by_our_wakeup and route == chat.woken_by)}
    _change(chat, woken_by="", wake_faults=faults)


def _idle(chat: Chat) -> dict[str, object]:
    return {"busy": False, **_calls_ended(chat)}


def _calls_ended(chat: Chat) -> dict[str, object]:
    """If it was running a tool when its turn ended, as after Esc, it worked until now."""
    left = [call for call in chat.running_calls if call == IN_BACKGROUND]
    ended = {"running_calls": left, "worked_at": clock.now()} if left != chat.running_calls else {}
    return {"running_tools": {}, **ended}


def _change(chat: Chat, **fields: object) -> None:
    changed = {field: value for field, value in fields.items() if getattr(chat, field) != value}
    if not changed:
        return
    with write():
        store(chat, **changed)
        if changed.keys() & {
            "busy",
            "wake_route",
            "ended_at",
            "prompted_at",
            "trouble",
            "trouble_detail",
            "trouble_until",
        }:
            changes.announce(changes.of_chat(chat.pk), *_room_topics(chat))
        if changed.keys() & {"busy", "wake_route", "trouble"} and not (chat.busy or chat.ended_at):
            changes.announce(changes.WAKE)


def _room_topics(chat: Chat) -> list[str]:
    return [changes.of_room(room_id) for room_id in chat.agents.values_list("room_id", flat=True)]
