"""A need's number, and whether the human has put it out of sight."""

from collections.abc import Collection

from rooms import clock
from rooms.core import changes
from rooms.core.database import write
from rooms.home import limits
from rooms.models import NeedRecord
from rooms.work import tidying


def of(keys: Collection[str]) -> dict[str, NeedRecord]:
    """The record of each of these needs. Those that had none get the next numbers, in this order."""
    found = NeedRecord.objects.in_bulk(keys, field_name="key")
    if len(found) < len(keys):
        with write():
            found = NeedRecord.objects.in_bulk(keys, field_name="key")
            new = NeedRecord.objects.bulk_create(NeedRecord(key=key) for key in dict.fromkeys(keys) if key not in found)
            found |= {record.key: record for record in new}
    return found


def numbered(number: int) -> NeedRecord | None:
    return NeedRecord.objects.filter(pk=number).first() if 0 < number <= limits.MAX_ID else None


def hidden_among(keys: Collection[str]) -> set[str]:
    return set(NeedRecord.objects.filter(key__in=keys, hidden=True).values_list("key", flat=True))


def hide(key: str, room_id: int | None) -> None:
    with write():
        NeedRecord.objects.update_or_create(key=key, defaults={"hidden": True})
        changes.announce(changes.of_room(room_id or 0))


def forget_all_but(lasting: Collection[str]) -> None:
    """Once they are old. The database never gives out the id of a deleted row again."""
    with write():
        NeedRecord.objects.filter(noted_at__lt=clock.now() - tidying.KEEP_FINISHED).exclude(key__in=lasting).delete()
