"""Which messages the human has seen. Each is marked by itself, so skipping ahead leaves the rest unread."""

from collections.abc import Collection

from django.db.models import F, Func, IntegerField, OuterRef, QuerySet, Subquery

from rooms.core import changes
from rooms.core.database import write
from rooms.models import Message, Room

# Counting stops here, so it costs the same in any room. The board shows "99+".
MOST_COUNTED = 100


def with_counts(rooms: QuerySet[Room]) -> QuerySet[Room]:
    """Give each room `unread`, how many messages from agents the human has not seen, and the id of `first_unread`."""
    unseen = Message.objects.filter(room=OuterRef(OuterRef("pk")), seen=False).values("pk")[:MOST_COUNTED]
    count = Func(F("pk"), function="COUNT", output_field=IntegerField())
    first = Message.objects.filter(room=OuterRef("pk"), seen=False).order_by("pk").values("pk")[:1]
    counted = Message.objects.filter(pk__in=unseen).values(n=count)
    return rooms.annotate(unread=Subquery(counted), first_unread=Subquery(first))


def mark_shown(message_ids: Collection[int]) -> None:
    _mark(Message.objects.filter(pk__in=message_ids))


def mark_rooms(rooms: QuerySet[Room]) -> None:
    _mark(Message.objects.filter(room__in=rooms))


def _mark(messages: QuerySet[Message]) -> None:
    with write():
        unseen = messages.filter(seen=False)
        topics = [changes.of_room(room_id) for room_id in unseen.values_list("room", flat=True).distinct()]
        if unseen.update(seen=True):
            changes.announce(*topics)
