"""Stretches of the messages in view. Each is read from an index, so it costs the same in a room of any size."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from meatproxy_site.board import receipts
from meatproxy_site.board.view import View
from rooms.home import limits
from rooms.members import names
from rooms.models import Agent, Message, Room
from rooms.transcripts import search

# Fills a tall window twice over.
STRETCH = 50
# A page opens with fewer, since laying them out is most of its time. The browser fetches more if they leave a gap.
OPENING = 25
# Above the message that a page opens at: enough that the browser need not fetch more at once.
LEAD_IN = 12


@dataclass
class Stretch:
    """Oldest first."""

    messages: list[Message]
    has_older: bool = False
    has_newer: bool = False


def before(view: View, message_id: int = limits.MAX_ID, size: int = STRETCH) -> Stretch:
    if view.query:
        found = search.find(view.query, room=view.room, before=message_id, limit=size + 1)
    else:
        found = _nearest(view, Q(pk__lt=message_id), "-pk", size + 1)
    return Stretch(found[:size][::-1], has_older=len(found) > size)


def after(view: View, message_id: int, size: int = STRETCH) -> Stretch:
    found = _nearest(view, Q(pk__gt=message_id), "pk", size + 1)
    return Stretch(found[:size], has_newer=len(found) > size)


def around(view: View, message_id: int) -> Stretch:
    older, newer = before(view, message_id, LEAD_IN), after(view, message_id - 1, OPENING)
    return Stretch(older.messages + newer.messages, older.has_older, newer.has_newer)


def first_unread(view: View) -> int | None:
    """A search or a filter has none: it opens at its end."""
    if view.query or view.agent:
        return None
    in_view = set(view.rooms)
    firsts = (room.first_unread for room in view.every_room if room in in_view)  # type: ignore[attr-defined]
    return min(filter(None, firsts), default=None)


def render(view: View, messages: Collection[Message], unfolded: int | None = None) -> SafeString:
    shown = receipts.of([message.pk for message in messages])
    rows = [(message, shown[message.pk]) for message in messages]
    return render_to_string("board/messages.html", {"view": view, "rows": rows, "unfolded": unfolded})


def _nearest(view: View, side: Q, order: str, count: int) -> list[Message]:
    candidates = Message.objects.filter(side).order_by(order)
    if view.room and not view.agent:
        return _first(view.room.messages.filter(side).order_by(order), count)  # These know their room already.
    if not view.agent:
        # Seldom is one of the very nearest in an archived room. Only then are the rooms read one by one.
        found = _first(candidates, count)
        if not any(message.room.archived_at for message in found):
            return found
    # Each filter has an index, which an OR of them would not read in order.
    filters = _filters_for_agent(view) if view.agent else _filters_for_rooms(candidates, order, count)
    ids = {pk for each in filters for pk in candidates.filter(each).values_list("pk", flat=True)[:count]}
    return _first(candidates.filter(pk__in=sorted(ids, reverse=order == "-pk")[:count]), count)


def _first(messages: QuerySet[Message], count: int) -> list[Message]:
    return list(messages.select_related("exchange").prefetch_related("room")[:count])


def _filters_for_rooms(candidates: QuerySet[Message], order: str, count: int) -> list[Q]:
    """The rooms that are not archived and can have a message among the nearest."""
    nearest = Subquery(candidates.filter(room=OuterRef("pk")).values("pk")[:1])
    rooms = Room.objects.filter(archived_at=None).annotate(nearest=nearest).filter(nearest__isnull=False)
    return [Q(room=pk) for pk in rooms.order_by(order.replace("pk", "nearest")).values_list("pk", flat=True)[:count]]


def _filters_for_agent(view: View) -> list[Q]:
    """From it, or addressed to it."""
    agents = Agent.objects.filter(key=names.key_of(view.agent), room__in=view.rooms)
    return [q for agent in agents for q in (Q(sender=agent), Q(room=agent.room_id, recipient_name=agent.name))]
