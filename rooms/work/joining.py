"""Joining a room: the first call joins, and the name then belongs to the chat that used it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from django.db import transaction

from rooms import clock
from rooms.core import changes
from rooms.core.database import store, write
from rooms.home.refused import Refused
from rooms.mail import turns
from rooms.members import agents, chats, directory, names, pauses, reach, whereabouts, workplaces
from rooms.members.callers import Caller
from rooms.members.directory import Address
from rooms.members.whereabouts import Whereabouts
from rooms.models import Agent, Chat, Delivery, Message, Room
from rooms.models.members import NAME_LENGTH

# Enough to follow the exchange under way without filling a newcomer's context.
CATCH_UP = 20


@contextmanager
def entering(caller: Caller, me: str, written_room: str) -> Iterator[Agent]:
    """The agent that a tool call speaks as. It joins if it is new, and is refused if the name is another chat's.

    The block is part of the same write, so a call that is refused inside it has joined nobody.
    """
    name, address = names.agent_name(me), directory.address_of(written_room, caller.cwd, caller.locator)
    where = _whereabouts(caller, name, address)
    with write():
        agent = _named(caller, name, address)
        if is_open_to(agent, caller):
            yield _enter(caller, name, agent, where)
            return
    chats.end_the_dead(agents__room=agent.room)  # The name may be a dead chat's.
    with write():
        yield _enter(caller, name, _named(caller, name, address), where)


def enter(caller: Caller, me: str, written_room: str) -> Agent:
    with entering(caller, me, written_room) as agent:
        return agent


def preview(caller: Caller, me: str, written_room: str) -> Agent:
    """The agent as `enter` would leave it, without joining."""
    with entering(caller, me, written_room) as agent:
        transaction.set_rollback(True)
    return agent


def enter_unnamed(caller: Caller, room: str | None, own_room: str) -> Agent:
    """The agent that the chat already is in the room, or else a new one. A call about no room joins no further one."""
    if not caller.chat:
        raise Refused("me is missing. Give your name in the room.")
    known = sorted(agents.members_of(caller.chat), key=lambda agent: agent.seen_at or 0, reverse=True)
    address = directory.address_of(room or own_room, caller.cwd, caller.locator)
    known_room = directory.find(address)
    if here := [agent for agent in known if agent.room == known_room] or ([] if room else known):
        return here[0]
    wanted = names.agent_name(known[0].name if known else _default_name(caller.chat, caller))
    where = _whereabouts(caller, wanted, address)
    if known_room:
        chats.end_the_dead(agents__room=known_room)
    with write():
        name = _free_name(directory.open_room(address), wanted, caller)
        return _enter(caller, name, _named(caller, name, address), where)


def is_open_to(agent: Agent, caller: Caller) -> bool:
    if not agent.is_active:
        return True
    # Without a chat, its claims and its wait still belong to one machine.
    return agent.chat == caller.chat if agent.chat else agent.machine == caller.locator.machine


def _whereabouts(caller: Caller, name: str, address: Address) -> Whereabouts:
    """Only a label leaves the working tree to what the agent had before."""
    room = None if address.checkout else directory.find(address)
    return whereabouts.of(caller, agents.named(room, name) if room else None, address.checkout)


def _named(caller: Caller, name: str, address: Address) -> Agent:
    """It is unsaved if the name is new."""
    room = directory.open_room(address)
    reach.refuse_if_kept_out(caller.locator.machine, room)
    agent = agents.named(room, name) or Agent(name=name, key=names.key_of(name))
    agent.room = room
    return agent


def _enter(caller: Caller, name: str, agent: Agent, where: Whereabouts) -> Agent:
    if not is_open_to(agent, caller):
        raise Refused(
            f"{agent.name} is the name of another chat in {agent.room.label}. "
            f'Use me="{_free_name(agent.room, name, caller)}", or another name of your own.'
        )
    pauses.refuse_if_paused(agent)
    before = agent.checkout, agent.chat_id, agent.joined_at
    if not (agent.is_active and agent.chat == caller.chat):
        _join(agent, name, caller)
    if agent.machine != caller.locator.machine:
        store(agent, machine=caller.locator.machine, checkout="", branch="")
    store(agent, seen_at=clock.now(), **where.fields_of(agent))
    if before != (agent.checkout, agent.chat_id, agent.joined_at):
        transaction.on_commit(partial(workplaces.arrived, agent))
    return agent


def _free_name(room: Room, wanted: str, caller: Caller) -> str:
    """The wanted name if this chat may use it, else the same with a number."""
    taken = {agent.key for agent in agents.in_room(room.pk) if not is_open_to(agent, caller)}
    return names.numbered(wanted, taken) if names.key_of(wanted) in taken else wanted


def _join(agent: Agent, name: str, caller: Caller) -> None:
    is_elsewhere = agent.is_member and agent.machine != caller.locator.machine
    if is_elsewhere or agent.chat not in (None, caller.chat):
        _take_over(agent)
    if not agent.is_member:
        names.refuse_if_lookalike(name, agent.room.agents.filter(left_at=None).values_list("name", flat=True))
        agent.name, agent.joined_at, agent.left_at = name, clock.now(), None
    agent.chat = caller.chat
    agent.save()
    _catch_up(agent)
    changes.announce(changes.of_room(agent.room_id))


def _take_over(agent: Agent) -> None:
    """A new chat takes the name. What was the last one's must not act on it."""
    agents.leave(agent)
    agent.checkout = agent.called_from = agent.branch = ""
    agent.deliveries.filter(state__in=Delivery.UNREAD).update(old=True, wakes=False)
    agent.sent.exclude(key=None).update(key=None)


def _catch_up(agent: Agent) -> None:
    """Queue the latest broadcasts that went out while it was not there. Only the open exchange's are news."""
    talk = agent.room.messages.filter(kind__in=Message.TALK).order_by("-pk").defer("text")
    latest = list(talk[: CATCH_UP + 1])
    had = set(agent.deliveries.filter(message__in=latest).values_list("message_id", flat=True))
    unseen = [message for message in latest if message.pk not in had and message.sender_id != agent.pk]
    due = [message for message in unseen if message in latest[:CATCH_UP] and not message.recipient_name]
    exchange = turns.current(agent.room)
    is_news = {message: exchange is not None and message.exchange_id == exchange.pk for message in due}
    Delivery.objects.bulk_create(
        Delivery(message=message, agent=agent, old=not news, wakes=news and message.kind != Message.Kind.ACK)
        for message, news in is_news.items()
    )
    if len(unseen) > len(due):
        store(agent, missed_some=True)


def _default_name(chat: Chat, caller: Caller) -> str:
    """Such as `claude:main`: its client, and the branch that it began on."""
    branch = caller.locator.locate(caller.locator.real_path(caller.cwd)).branch if caller.cwd else ""
    handle = ":".join(filter(None, (chat.client, branch)))
    return re.sub(rf"[^\w{re.escape(names.NAME_PUNCTUATION)}]", "-", handle)[:NAME_LENGTH]
