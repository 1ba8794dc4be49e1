"""Which room and name a call means. A chat has one name in a room, so a known chat need give neither."""

import re

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from rooms import clock
from rooms.home.refused import Refused
from rooms.mail import lines
from rooms.members import agents, directory, names, reach
from rooms.members.callers import Caller
from rooms.members.directory import Address
from rooms.models import Agent, Ask, Chat, Delivery, Report, Room
from rooms.models.members import NAME_LENGTH
from rooms.work.tidying import FOLD_ENDED_AFTER


def address(caller: Caller, me: str, written_room: str) -> Address:
    """The room that was given, or else the chat's own, or else that of its folder. It may read the disk."""
    if written_room.strip():
        return directory.address_of(written_room, caller.cwd, caller.locator)
    own = own_names(caller)
    named = [agent for agent in own if agent.key == names.key_of(me)]
    rooms = list(dict.fromkeys(agent.room for agent in named or own))
    if len(rooms) == 1:
        meant = named if me.strip() else own
        return Address(rooms[0].label, known=rooms[0], own=meant[0] if meant else None)
    here = directory.address_of(caller.cwd, "", caller.locator) if caller.cwd else None
    if here and (not rooms or directory.find(here) in rooms):
        return here
    if rooms:
        raise Refused(f"this chat is in several rooms: {lines.listed(map(str, rooms))}. Say which with `room`.")
    raise Refused("room is missing, and this chat is in none yet. Give the repository's absolute path, or a name.")


def visible_room(caller: Caller, written_room: str) -> Room | None:
    """For a look that joins nobody."""
    room = directory.find(address(caller, "", written_room))
    return room if room and reach.sees(caller.locator.machine, room) else None


def label_of_own_room(caller: Caller) -> str:
    own = address(caller, "", "")
    return room.label if (room := directory.find(own)) else own.label


def own_names(caller: Caller) -> list[Agent]:
    """Those that the caller goes by, in every room: a subagent's own before its parent's, then the latest used."""
    members = agents.members_of(caller.chat) if caller.chat else []
    own = [agent for agent in members if agent.subagent_id in ("", caller.subagent_id)]
    return sorted(own, key=lambda agent: (agent.subagent_id, agent.seen_at or agent.joined_at), reverse=True)


def own_in(room: Room, caller: Caller) -> Agent | None:
    return next((agent for agent in own_names(caller) if agent.room == room), None)


def keys_meant(caller: Caller, me: str) -> list[str]:
    """For a call that names no room and joins none: the key of `me`, or else those of the caller's own names."""
    if me.strip():
        return [names.key_of(names.agent_name(me))]
    refuse_if_unknown(caller)
    return [agent.key for agent in own_names(caller)]


def refuse_if_unknown(caller: Caller) -> None:
    if not caller.chat:
        raise Refused("me is missing, and nothing says which chat is calling. Give your name in the room.")


def refuse_a_second_name(agent: Agent, caller: Caller) -> None:
    """A model that has forgotten its name may try one that it has seen in the room."""
    if not (caller.subagent or caller.is_a_bare_shim) and (own := own_in(agent.room, caller)):
        raise Refused(
            f"this chat is {own.name} in {agent.room.label}, not {agent.name}, and has one name there. "
            f'Leave `me` out, or use me="{own.name}". `rename` changes it.'
        )


def is_open_to(agent: Agent, caller: Caller) -> bool:
    if not agent.is_active:
        return True
    # Without a chat, its claims and its wait still belong to one machine.
    return agent.chat == caller.chat if agent.chat else agent.machine == caller.locator.machine


def usual_name(caller: Caller) -> str:
    """Its name in another room, or else its client's. The shim's handle adds the branch, as in `cursor:main`."""
    if own := own_names(caller):
        return own[0].name
    locator, has_branch = caller.locator, caller.through_shim and caller.cwd
    branch = locator.locate(locator.real_path(caller.cwd)).branch if has_branch else ""
    handle = ":".join(filter(None, (caller.chat.client if caller.chat else "", branch))) or "agent"
    return names.agent_name(re.sub(rf"[^\w{re.escape(names.NAME_PUNCTUATION)}]", "-", handle)[:NAME_LENGTH])


def free_name(room: Room, wanted: str, caller: Caller) -> str:
    """The wanted name or the same with a number, such that the chat takes over nothing of another's.

    A client behind a shim finds its handle again, since the chat that it had before it exited cannot be resumed.
    """
    taken = {agent.key for agent in agents.in_room(room.pk) if agent.is_active}
    taken |= set(room.agents.exclude(pauses=None).values_list("key", flat=True))
    if not caller.is_a_bare_shim:
        others = _with_unfinished_business(room)
        taken |= set((others.exclude(chat=caller.chat) if caller.chat else others).values_list("key", flat=True))
    return names.numbered(wanted, taken) if names.key_of(wanted) in taken else wanted


def _with_unfinished_business(room: Room) -> QuerySet[Agent]:
    """The names whose last chat may come back for its mail, its ask or its work."""
    unread = Delivery.objects.filter(agent=OuterRef("pk"), state__in=Delivery.UNREAD).exclude(
        message__recipient_name=""
    )
    # What the human wrote to a name that nobody had is for whoever comes.
    for_that_chat = Q(message__from_human=False) | Q(message__created_at__lte=OuterRef("left_at"))
    lately = clock.now() - FOLD_ENDED_AFTER
    fell_silent = Q(left_at=None, seen_at__gt=lately)
    was_at_work = Q(report__reported_at__gte=F("joined_at"), report__status__in=Report.UNFINISHED, left_at__gt=lately)
    return room.agents.exclude(joined_at=None).filter(
        Q(Exists(unread.filter(for_that_chat)))
        | Q(Exists(Ask.objects.open().filter(agent=OuterRef("pk"))))
        | fell_silent
        | was_at_work & ~Q(ending__in=("", Chat.Ending.CLEARED))
    )
