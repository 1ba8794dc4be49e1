"""Ending memberships on request. The chat itself goes on, and its next tool call joins again."""

from django.db.models import Q

from rooms.core.database import write
from rooms.home.refused import Refused
from rooms.mail import lines
from rooms.members import agents, directory, names, pauses, reach
from rooms.members.callers import Caller
from rooms.models import Agent


def retire(who: str, room: str, cwd: str) -> list[Agent]:
    """For the human. `who` is a name in the room, `name@room`, or a session id for every name of that chat."""
    return _leave(_members(who, room, Caller(cwd=cwd)))


def retire_own(caller: Caller, who: str, room: str) -> list[Agent]:
    """For a chat, which may give up only its own names. Without `who`, all of them."""
    own = agents.members_of(caller.chat) if caller.chat else []
    chosen = _members(who, room, caller) if who.strip() else own
    if not chosen:
        raise Refused("this chat is in no room, so there is nothing to retire.")
    with write():
        for agent in chosen:
            if agent not in own:
                raise Refused(f"{agent.name} is not this chat's name. Ask your user to run `meat-proxy retire`.")
            pauses.refuse_if_paused(agent)
        return _leave(chosen)


def _members(who: str, room: str, caller: Caller) -> list[Agent]:
    who = who.strip().removeprefix("@")
    if not who:
        raise Refused("name who is to retire: a name, name@room or a session id. `meat-proxy who` lists them.")
    listed = Q(left_at=None) | ~Q(ending="")  # One whose chat ended stays in the work list until it is retired.
    members = Agent.objects.select_related("room").filter(listed).exclude(joined_at=None).order_by("pk")
    members = members.filter(room__in=reach.seen_by(caller.locator.machine))
    if "\0" not in who and (of_chat := list(members.filter(chat__session_id__iexact=who))):
        return of_chat
    name, _, label = who.partition("@")
    key = names.key_of(names.person_name(name))
    known_room = directory.existing(label or room, caller.cwd, caller.locator)
    if named := list(members.filter(room=known_room, key=key)):
        return named
    present = lines.listed((agent.name for agent in members.filter(room=known_room, left_at=None)), 20) or "nobody"
    raise Refused(f"there is no {name} in {known_room.label}. Here now: {present}. Name one of them, or give --room.")


def _leave(members: list[Agent]) -> list[Agent]:
    with write():
        for agent in members:
            agents.leave(agent)
    return members
