"""How far the human has read in each room."""

from django.db.models import F, Func, IntegerField, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from rooms import changes
from rooms.database import write
from rooms.models import Message, Room

# Counts look no further back than this, so they cost the same in any room. The board stops counting at 99.
LOOK_BACK = 300


def with_counts(rooms: QuerySet[Room]) -> QuerySet[Room]:
    """Give each room `unread`: how many messages from agents the human has not seen."""
    unseen = Message.objects.filter(room=OuterRef(OuterRef("pk")), pk__gt=OuterRef(OuterRef("read_up_to")))
    talk = Message.objects.filter(
        pk__in=unseen.order_by("-pk").values("pk")[:LOOK_BACK], kind__in=Message.TALK, from_human=False
    )
    return rooms.annotate(unread=Subquery(talk.values(n=Func(F("pk"), function="COUNT", output_field=IntegerField()))))


def mark_read(rooms: QuerySet[Room], up_to: int) -> None:
    """A mark never moves back, nor past the room's newest message."""
    seen = Message.objects.filter(room=OuterRef("pk"), pk__lte=up_to).order_by("-pk").values("pk")[:1]
    with write():
        behind = rooms.annotate(seen=Coalesce(Subquery(seen), 0)).filter(read_up_to__lt=F("seen"))
        for room_id, newest in list(behind.values_list("pk", "seen")):
            Room.objects.filter(pk=room_id).update(read_up_to=newest)
            changes.announce(changes.of_room(room_id))
