"""Putting a room out of sight. Nothing in it changes, and it comes back when someone speaks in it."""

from datetime import datetime

from rooms import clock
from rooms.core import changes
from rooms.core.database import write
from rooms.models import Room


def archive(room: Room) -> None:
    _set(room, clock.now())


def restore(room: Room) -> None:
    _set(room, None)


def _set(room: Room, archived_at: datetime | None) -> None:
    with write():
        room.archived_at = archived_at
        room.save(update_fields=["archived_at"])
        changes.announce(changes.of_room(room.pk))
