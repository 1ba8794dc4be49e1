"""The directory of rooms: finding the one that a path or a name means, making one, and archiving it."""

from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from rooms import clock
from rooms.core import changes
from rooms.core.database import store, write
from rooms.home.refused import Refused
from rooms.members import names, reach, sightings
from rooms.models import Agent, Room
from rooms.models.members import LABEL_LENGTH
from rooms.repositories import checkouts
from rooms.repositories.checkouts import Checkout
from rooms.repositories.locators import OWN, Locator


class Address(NamedTuple):
    """A `room` argument, understood: a checkout, or else a label."""

    label: str
    look: sightings.Look | None = None
    # If the room has been found already.
    known: Room | None = None
    # The agent that the caller speaks as, if the room was found through it.
    own: Agent | None = None

    @property
    def checkout(self) -> Checkout | None:
        return self.look.checkout if self.look else None


def address_of(written: str, cwd: str = "", locator: Locator = OWN) -> Address:
    """For a path this reads the disk, so call it before the write lock. `find` and `open_room` then read none."""
    written = written.strip()
    if not written:
        raise Refused("room is empty. Give the repository's absolute path, or a short name.")
    if checkouts.is_path(written):
        checkout = sightings.locate(locator, locator.real_path(written, cwd))
        return Address(names.label_from(checkout.main.name.removesuffix(".git")), sightings.look_at(checkout))
    return Address(names.room_label(written))


def find(address: Address) -> Room | None:
    """The room that a call to this address would reach, if it exists."""
    if address.known:
        return address.known
    origin = address.checkout and address.checkout.origin
    if origin and (room := Room.objects.filter(origin=origin).first()):
        return room
    if address.look and (room := sightings.room_of(address.look)):
        return room
    labelled = Room.objects.filter(key=names.key_of(address.label))
    return next((room for room in labelled if not (address.checkout and (room.repository or room.sighting))), None)


def visible(written: str, cwd: str, locator: Locator) -> Room | None:
    """For a look at a room that joins nobody."""
    room = find(address_of(written, cwd, locator))
    return room if room and reach.sees(locator.machine, room) else None


def existing(written: str, cwd: str = "", locator: Locator = OWN) -> Room:
    if room := find(address_of(written, cwd, locator)):
        reach.refuse_if_kept_out(locator.machine, room)
        return room
    labels = reach.seen_by(locator.machine).order_by("-pk").values_list("label", flat=True)[:20]
    raise Refused(f"there is no room {written!r}. The rooms are: {', '.join(labels) or 'none yet'}.")


def existing_or_of_repository(written: str, cwd: str) -> Room:
    """For a person, who may be there before any agent. A misspelt name or a stray folder makes no room."""
    address = address_of(written, cwd)
    if address.checkout and address.checkout.repository.exists():
        return open_room(address)
    if address.checkout and not find(address):
        raise Refused(f"{address.checkout.root} is no repository, and has no room. Go to one, or give --room.")
    return existing(written, cwd)


def open_room(address: Address) -> Room:
    """Find the room or make it. The first repository of its name takes over an ad-hoc room."""
    with write():
        room = found = find(address)
        if not room:
            label = _free_label(address)
            room = Room.objects.create(label=label, key=names.key_of(label))
        if (address.look and _learn(room, address.look)) or not found:
            changes.announce(changes.of_room(room.pk))
        return room


def _learn(room: Room, look: sightings.Look) -> bool:
    """Its repository may have moved or gained a remote, or another machine may have made it, which leaves no folder."""
    checkout, has_learned = look.checkout, sightings.record(room, look)
    folder = room.folder or ("" if checkout.machine else str(checkout.main))
    if (known := (folder, checkout.origin or room.origin)) != (room.folder, room.origin):
        store(room, folder=known[0], origin=known[1])
        return True
    return has_learned


def learn_origins() -> None:
    """For the rooms from before the server was shared, so that a clone on another machine finds them."""
    for room in Room.objects.filter(origin="").exclude(folder=""):
        if origin := checkouts.origin_of(Path(room.repository or "")):
            with write():
                store(room, origin=origin)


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


def archive(room: Room) -> None:
    """Put the room out of sight. Nothing in it changes, and it comes back when someone speaks in it."""
    _set_archived(room, clock.now())


def restore(room: Room) -> None:
    _set_archived(room, None)


def _set_archived(room: Room, at: datetime | None) -> None:
    with write():
        store(room, archived_at=at)
        changes.announce(changes.of_room(room.pk))
