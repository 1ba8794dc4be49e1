"""Finding the room that a path or a name means."""

from typing import NamedTuple

from django.db.models import QuerySet

from rooms import changes, checkouts, names
from rooms.checkouts import Checkout
from rooms.database import write
from rooms.models import Room
from rooms.models.members import LABEL_LENGTH
from rooms.prepared import prepared
from rooms.refused import Refused


class Address(NamedTuple):
    """A `room` argument, understood: a checkout, or else a label."""

    label: str
    checkout: Checkout | None = None


def address_of(written: str, cwd: str = "") -> Address:
    written = written.strip()
    if not written:
        raise Refused("room is empty. Give the repository's absolute path, or a short name.")
    if written in (".", "..") or written.startswith("~") or "/" in written or "\\" in written:
        checkout = checkouts.locate(checkouts.real_path(written, cwd))
        return Address(names.label_from(checkout.main.name.removesuffix(".git")), checkout)
    return Address(names.room_label(written))


def find(address: Address) -> Room | None:
    """The room that a call to this address would reach, if it exists."""
    if address.checkout and (known := _of_repository(str(address.checkout.repository))):
        return known[0]
    labelled = _labelled(names.key_of(address.label))
    return next((room for room in labelled if not (address.checkout and room.repository)), None)


@prepared
def _of_repository(repository: str) -> QuerySet[Room]:
    return Room.objects.filter(repository=repository)


@prepared
def _labelled(key: str) -> QuerySet[Room]:
    return Room.objects.filter(key=key)


def existing(written: str, cwd: str = "") -> Room:
    if room := find(address_of(written, cwd)):
        return room
    labels = ", ".join(Room.objects.order_by("-pk").values_list("label", flat=True)[:20]) or "none yet"
    raise Refused(f"there is no room {written!r}. The rooms are: {labels}.")


def open_room(address: Address) -> Room:
    """Find the room or make it. The first repository of its name takes over an ad-hoc room."""
    with write():
        room = find(address)
        if room and (room.repository or not address.checkout):
            return room
        if not room:
            label = _free_label(address)
            room = Room(label=label, key=names.key_of(label))
        if address.checkout:
            room.repository, room.folder = str(address.checkout.repository), str(address.checkout.main)
        room.save()
        changes.announce(changes.of_room(room.pk))
        return room


def _free_label(address: Address) -> str:
    """On a clash the newcomer's label grows by its parent folders, because labels never change."""
    if not address.checkout:
        return address.label
    taken = set(Room.objects.values_list("key", flat=True))
    label = address.label
    for parent in address.checkout.main.parents:
        if names.key_of(label) in taken and parent.name:
            label = names.label_from(f"{parent.name}-{label}")
    return names.numbered(label, taken, LABEL_LENGTH) if names.key_of(label) in taken else label
