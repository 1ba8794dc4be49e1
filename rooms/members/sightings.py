"""Which repository a room belongs to. It follows one that is moved, and stays behind when another takes the path."""

import os
from pathlib import Path
from typing import NamedTuple

from rooms.core import lifecycle
from rooms.core.database import store, write
from rooms.models import Room
from rooms.repositories import birthmarks
from rooms.repositories.birthmarks import Birthmark
from rooms.repositories.checkouts import Checkout
from rooms.repositories.locators import Locator

# A chat can go on naming the folder that it started in, but not through more moves than this.
FORMER_FOLDERS = 5


class Sighting(NamedTuple):
    """Where a repository was, and how it is known again."""

    machine: str = ""
    folder: str = ""
    repository: str = ""
    birthmark: str = ""

    @classmethod
    def of(cls, checkout: Checkout) -> "Sighting":
        birthmark = checkout.birthmark if checkout.machine else birthmarks.of(checkout.repository)
        return cls(checkout.machine, str(checkout.main), str(checkout.repository), birthmark)

    @classmethod
    def last(cls, room: Room) -> "Sighting":
        return cls(*room.sighting or ())

    @property
    def mark(self) -> Birthmark:
        return Birthmark.parse(self.birthmark)

    def is_same(self, now: "Sighting") -> bool:
        return self.machine == now.machine and self.mark.is_same(now.mark)

    def has_crossed_to(self, now: "Sighting") -> bool:
        """A move to another disk is a copy whose original is gone."""
        is_copy = not (self.machine or now.machine) and self.mark.is_same_or_copy(now.mark)
        is_elsewhere = is_copy and self.mark.device != now.mark.device
        return is_elsewhere and not self.mark.is_same_or_copy(Birthmark.parse(birthmarks.of(self.repository)))


class Look(NamedTuple):
    """All that the disk says of a checkout's repository, so that the write lock need not wait for the disk."""

    checkout: Checkout
    now: Sighting
    is_plain_folder: bool
    # Where it may have been before it was moved to another disk.
    crossed_from: list[Sighting]
    # Its room, if nothing has changed since the last look.
    settled: Room | None = None


def look_at(checkout: Checkout) -> Look:
    now = Sighting.of(checkout)
    if not now.birthmark or now.machine:
        return Look(checkout, now, not now.machine and os.path.isdir(now.folder), [])  # noqa: PTH112
    settled = next((room for room in Room.objects.filter(repository=checkout.key) if Sighting.last(room) == now), None)
    earlier = [] if settled else [last for _, last in _last_sightings() if last.has_crossed_to(now)]
    return Look(checkout, now, False, earlier, settled)


def room_of(look: Look) -> Room | None:
    if look.settled:
        return look.settled
    now, there = look.now, Room.objects.filter(repository=look.checkout.key).first()
    before = Sighting.last(there) if there else Sighting()
    if not now.birthmark:
        return None if before.birthmark and look.is_plain_folder else there
    if before.is_same(now):
        return there
    known = _last_sightings()
    if moved := next((room for room, last in known if last.is_same(now)), None):
        return moved
    if before.mark.is_same_or_copy(now.mark):  # Restored from a backup, or on a disk whose inodes do not last.
        return there
    crossed = next((room for room, last in known if last in look.crossed_from), None)
    return crossed or (None if before.birthmark else there)


def record(room: Room, look: Look) -> bool:
    """Store where the room's repository is now. False if nothing had changed."""
    before, now, key = Sighting.last(room), look.now, look.checkout.key
    is_at_home = room.repository == key
    has_moved = before.repository != now.repository and (before.is_same(now) or before in look.crossed_from)
    if is_at_home and now.birthmark in ("", before.birthmark):
        return False
    if room.repository and not (is_at_home or has_moved):
        return False  # One of several clones on a shared server.
    Room.objects.filter(repository=key).exclude(pk=room.pk).update(repository=None, folder="")
    store(room, repository=key, sighting=list(now) if now.birthmark else None)
    if not now.machine:
        store(room, folder=now.folder)
    if has_moved:
        _follow_move(room, before, now)
    return True


def _last_sightings() -> list[tuple[Room, Sighting]]:
    return [(room, Sighting.last(room)) for room in Room.objects.filter(sighting__isnull=False).order_by("pk")]


def _follow_move(room: Room, before: Sighting, now: Sighting) -> None:
    def moved(path: str) -> str:
        for old, new in ((before.repository, now.repository), (before.folder, now.folder)):
            if Path(path).is_relative_to(old):
                return str(new / Path(path).relative_to(old))
        return path

    if not now.machine:
        store(room, former_folders=[before.folder, *room.former_folders][:FORMER_FOLDERS])
    for agent in room.agents.filter(machine=now.machine, left_at=None):
        store(agent, checkout=moved(agent.checkout), called_from=moved(agent.called_from))
    lifecycle.repository_moved.send(sender=None, room=room, machine=now.machine, moved=moved)


def locate(locator: Locator, path: Path) -> Checkout:
    """The path's checkout as it is now, even if its repository has been moved away from there."""
    checkout = locator.locate(path)
    if locator.machine:
        return checkout
    if not (gone := next((each for each in (checkout.main, path) if not os.path.lexists(each)), None)):
        return checkout
    for folder, former in Room.objects.exclude(folder="").order_by("-pk").values_list("folder", "former_folders"):
        if any(gone.is_relative_to(old) and not os.path.lexists(old) for old in former):
            now = locator.locate(Path(folder))
            is_stranded = checkout.is_worktree and gone == checkout.main
            return now._replace(root=checkout.root) if is_stranded else now
    return checkout


def learn_birthmarks() -> None:
    """For rooms that have none, so that a repository can be moved before its next call."""
    for room in Room.objects.filter(sighting__isnull=True).exclude(folder=""):
        if birthmark := birthmarks.of(room.repository or ""):
            with write():
                store(room, sighting=list(Sighting("", room.folder, room.repository or "", birthmark)))
