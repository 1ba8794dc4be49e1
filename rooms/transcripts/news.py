"""What is new in the transcripts, for a person who has been away."""

from datetime import timedelta
from typing import NamedTuple

from django.db.models import Count, Max

from rooms import clock
from rooms.home import limits
from rooms.models import Message, Room

# More than fit on a screen beside the needs.
LATEST = 40
# Counting stops here, so that a look costs the same after any absence.
MOST_COUNTED = 5_000
# What counts as news at the very first look.
FIRST_LOOK = timedelta(days=1)
# Enough to see where a conversation stands when one starts to follow it.
LEAD_IN = 10


class News(NamedTuple):
    latest: list[Message]
    # How many there are in all, by the room's label.
    counts: dict[str, int]
    # The id to give at the next look.
    newest: int


def since(after: int | None) -> News:
    """In all rooms. Claims come and go all day, and a person knows what they said themselves."""
    newest = Message.objects.aggregate(newest=Max("pk"))["newest"] or 0
    new = Message.objects.filter(pk__gt=newest - MOST_COUNTED, pk__lte=newest, from_human=False)
    is_first_look = after is None or not 0 <= after <= newest  # Or the database is another one.
    new = new.filter(created_at__gt=clock.now() - FIRST_LOOK) if is_first_look else new.filter(pk__gt=after)
    new = new.exclude(kind__in=Message.EVENTS)
    counts = dict(new.values_list("room__label").annotate(Count("pk")).order_by("room__label"))
    return News(list(new.select_related("room").order_by("-pk")[:LATEST])[::-1], counts, newest)


def in_room(room: Room, after: int | None) -> list[Message]:
    if after is None:
        return list(room.messages.order_by("-pk")[:LEAD_IN])[::-1]
    return list(room.messages.filter(pk__gt=min(max(after, 0), limits.MAX_ID)).order_by("pk")[: limits.PAGE])
