"""Which rooms another machine may enter, and which it sees. The server's own machine has no bounds."""

from django.db.models import QuerySet

from rooms.home.refused import Refused
from rooms.members import names
from rooms.models import Agent, Machine, Room


def seen_by(machine: str) -> QuerySet[Room]:
    """Those that its agents have joined, so that it learns nothing of the host's other repositories."""
    if not machine:
        return Room.objects.all()
    joined = Room.objects.filter(pk__in=Agent.objects.filter(machine=machine).exclude(joined_at=None).values("room"))
    allowed = _allowed(machine)
    return joined.filter(key__in=map(names.key_of, allowed)) if allowed else joined


def sees(machine: str, room: Room) -> bool:
    return not machine or seen_by(machine).filter(pk=room.pk).exists()


def refuse_if_kept_out(machine: str, room: Room) -> None:
    allowed = _allowed(machine) if machine else []
    if allowed and room.key not in map(names.key_of, allowed):
        raise Refused(
            f"the machine {machine} may use only these rooms: {', '.join(allowed)}. "
            "Name one of them, or ask the server's admin for another."
        )


def nothing_to_see(machine: str) -> str:
    """The same words whether or not the room exists."""
    return "No agent of this machine has joined this room." if machine else "Nobody has used this room yet."


def _allowed(machine: str) -> list[str]:
    return Machine.objects.filter(name=machine).values_list("only_rooms", flat=True).first() or []
