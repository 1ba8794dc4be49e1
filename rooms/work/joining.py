"""Joining a room: the first call joins, and the name then belongs to the chat that used it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from django.db import transaction

from rooms import clock
from rooms.core import changes
from rooms.core.database import store, write
from rooms.home.refused import Refused
from rooms.mail import handover, lines, notices
from rooms.members import agents, chats, directory, names, pauses, reach, whereabouts, workplaces
from rooms.members.callers import Caller
from rooms.members.directory import Address
from rooms.members.whereabouts import Whereabouts
from rooms.models import Agent
from rooms.work import naming, reminders


@contextmanager
def entering(caller: Caller, me: str, room: str | Address) -> Iterator[Agent]:
    """The agent that a tool call speaks as. It joins if it is new, and is refused if the name is another chat's.

    A known chat may leave out `me` and the room. The block is part of the same write, so a call that is refused inside
    it has joined nobody.
    """
    address = address_for(caller, me, room) if isinstance(room, str) else room
    if not me.strip():
        naming.refuse_if_unknown(caller)
        if not (address.known and (own := address.own or naming.own_in(address.known, caller))):
            with _entering_unnamed(caller, address) as agent:
                yield agent
            return
        me = own.name
    name = names.agent_name(me)
    where = _whereabouts(caller, name, address)
    with write():
        agent = _named(caller, name, address)
        if naming.is_open_to(agent, caller):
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


def address_for(caller: Caller, me: str, written_room: str) -> Address:
    """The room that `entering` would enter, for a rule that has something to do there before the write lock."""
    remind(caller)
    address = naming.address(caller, me, written_room)
    return address._replace(known=directory.find(address))


def remind(caller: Caller) -> None:
    """What no hook has come by to tell the chat goes with this call's answer."""
    if caller.chat and not caller.subagent and reminders.is_due(caller.chat):
        losses, reminder = reminders.take(caller.chat)
        caller.visit.told += [*losses, *reminder]


@contextmanager
def _entering_unnamed(caller: Caller, address: Address) -> Iterator[Agent]:
    wanted, where = naming.usual_name(caller), whereabouts.of(caller, None, address.checkout)
    if address.known:
        chats.end_the_dead(agents__room=address.known)
    with write():
        room = directory.open_room(address)
        own = naming.own_in(room, caller)  # Another call of this chat may have come first.
        name = own.name if own else naming.free_name(room, wanted, caller)
        agent = _enter(caller, name, _named(caller, name, address), where)
        transaction.on_commit(lambda: caller.visit.told.append(f"You go by {agent.address}."))
        yield agent


def _whereabouts(caller: Caller, name: str, address: Address) -> Whereabouts:
    """What the agent had before matters only if the room is a label, and the caller has a folder to take instead."""
    room = address.known if caller.cwd and not address.checkout else None
    agent = address.own or (agents.named(room, name, with_chat=False) if room else None)
    return whereabouts.of(caller, agent, address.checkout)


def _named(caller: Caller, name: str, address: Address) -> Agent:
    """It is unsaved if the name is new."""
    room = directory.open_room(address)
    reach.refuse_if_kept_out(caller.locator.machine, room)
    agent = agents.named(room, name, with_chat=False) or Agent(room=room, name=name, key=names.key_of(name))
    if caller.chat and agent.chat_id == caller.chat.pk:
        agent.chat = caller.chat  # It is loaded already.
    return agent


def _enter(caller: Caller, name: str, agent: Agent, where: Whereabouts) -> Agent:
    if caller.chat and not (agent.is_member and agent.chat == caller.chat):
        naming.refuse_a_second_name(agent, caller)
    if not naming.is_open_to(agent, caller):
        instead = "leave `me` out to be given one" if caller.chat else "another name of your own"
        raise Refused(
            f"{agent.name} is the name of another chat in {agent.room.label}. "
            f'Use me="{naming.free_name(agent.room, name, caller)}", or {instead}.'
        )
    if not caller.is_launched:
        pauses.refuse_if_paused(agent)
    before, was_there = (agent.checkout, agent.chat_id, agent.joined_at), agent.is_member and agent.chat == caller.chat
    if not (was_there and agent.is_active):
        _join(agent, name, caller)
    if agent.subagent_id and caller.chat and not (caller.subagent or naming.own_in(agent.room, caller)):
        store(agent, subagent_id="")  # The chat's own name, which a subagent was handed and used first.
    if agent.machine != caller.locator.machine:
        store(agent, machine=caller.locator.machine, checkout="", branch="")
    store(agent, seen_at=clock.now(), **where.fields_of(agent))
    if before != (agent.checkout, agent.chat_id, agent.joined_at):
        transaction.on_commit(partial(workplaces.arrived, agent))
    transaction.on_commit(partial(caller.visit.spoke_as, agent, [] if was_there else reminders.lines_for(agent)))
    return agent


def _join(agent: Agent, name: str, caller: Caller) -> None:
    is_elsewhere = agent.is_member and agent.machine != caller.locator.machine
    if is_elsewhere or agent.chat not in (None, caller.chat):
        take_over(agent, caller)
        agent.checkout = agent.called_from = agent.branch = ""
    if not agent.is_member:
        names.refuse_if_lookalike(name, agent.room.agents.filter(left_at=None).values_list("name", flat=True))
        agent.name, agent.joined_at, agent.left_at, agent.ending = name, clock.now(), None, ""
        agent.subagent_id = caller.subagent_id
    agent.chat = caller.chat
    agent.save()
    handover.catch_up(agent)
    changes.announce(changes.of_room(agent.room_id))


def take_over(agent: Agent, caller: Caller) -> None:
    """A new chat takes the name. What was the last one's must not act on it, nor vanish without a word."""
    reminders.tell_name_lost(agent)
    left = [f"its ask #{ask.message_id} unanswered" for ask in agent.asks.open().filter(dialog=None)]
    if agent.is_member:
        agents.leave(agent)
    if unread := handover.close_inbox(agent):
        left.append(f"{lines.listed(map(str, unread))} unread")
    if left:
        news = f"The last chat named {agent.name} left {' and '.join(left)}."
        notices.record(agent.room, f"{news} Another has the name now, and does not inherit that.")
        advice = "That is not passed on to you, but `history` shows it. If you carry on its work, start there."
        transaction.on_commit(partial(caller.visit.told.append, f"{news} {advice}"))
