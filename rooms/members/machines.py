"""The other machines of a shared server. Each has a token of its own, of which only the hash is kept."""

import hashlib
import re
import secrets
from collections.abc import Iterable

from rooms import clock
from rooms.core.database import write
from rooms.home.config import config
from rooms.home.refused import Refused
from rooms.members import agents, chats, names, reach
from rooms.models import Agent, Chat, Machine
from rooms.models.machines import MACHINE_LENGTH


def issue(written: str) -> str:
    """A new token for the machine, which ends any earlier one."""
    if not config().public_url:
        raise Refused("this server is not shared. Set MEATPROXY_PUBLIC_URL and restart it.")
    name, token = checked_name(written), secrets.token_hex(32)
    with write():
        fresh = {"token_hash": _hashed(token), "issued_at": clock.now(), "revoked_at": None}
        Machine.objects.update_or_create(name=name, defaults=fresh)
        _end_its_chats(name)
    return token


def revoke(machine: Machine) -> None:
    with write():
        Machine.objects.filter(pk=machine.pk, revoked_at=None).update(revoked_at=clock.now())
        _end_its_chats(machine.name)


def limit(machine: Machine, rooms: Iterable[str]) -> list[str]:
    """Keep it to these rooms, which need not exist yet. With none, it may join any."""
    labels = [names.room_label(room) for room in rooms]
    with write():
        Machine.objects.filter(pk=machine.pk).update(only_rooms=labels)
        members = Agent.objects.filter(machine=machine.name, left_at=None)
        for agent in members.exclude(room__in=reach.seen_by(machine.name)):
            agents.leave(agent)
    return labels


def named(written: str) -> Machine:
    if machine := Machine.objects.filter(name=checked_name(written)).first():
        return machine
    raise Refused(f"there is no machine {written!r}. `meat-proxy machines` lists them.")


def holder_of(token: str) -> str | None:
    return Machine.objects.filter(token_hash=_hashed(token), revoked_at=None).values_list("name", flat=True).first()


def checked_name(written: str) -> str:
    name = written.strip().lower()
    if not re.fullmatch(rf"[a-z0-9][a-z0-9._-]{{,{MACHINE_LENGTH - 1}}}", name):
        raise Refused(
            f"{written[:60]!r} cannot name a machine. Use up to {MACHINE_LENGTH} ASCII letters, digits or ._-"
        )
    return name


def _end_its_chats(name: str) -> None:
    """A call that is parked was let in with the old token, and must be handed nothing more."""
    for chat in Chat.objects.filter(machine=name, ended_at=None):
        chats.end(chat, Chat.Ending.REVOKED)
    for agent in Agent.objects.filter(machine=name, left_at=None):
        agents.leave(agent)


def _hashed(token: str) -> str:
    """The token is random and long, so a slow hash would add nothing."""
    return hashlib.sha256(token.encode()).hexdigest()
