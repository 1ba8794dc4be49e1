"""The parts of the frame that follow the database. The page shows them all; the socket sends those that changed."""

from django.db.models import Max
from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe

from meatproxy_site.board import assets, needs
from meatproxy_site.board.extensions import PAGES, SLOTS
from meatproxy_site.board.view import View
from rooms.models import Agent, Message

# A DONE is notified if it is among this many of the newest messages when the board next looks.
RECENT = 1_000


def of(view: View) -> dict[str, SafeString]:
    """HTML by the name of its region."""
    queue = needs.queue()
    frame = {"view": view, "need_count": len(queue)}
    pages = sorted(PAGES.values(), key=lambda page: page.order)
    needy = {need.room.pk for need in queue if need.room}
    regions = {
        "nav": render_to_string(
            "board/nav.html", frame | {"pages": pages, "archived": view.archived_rooms, "needy": needy}
        ),
        "signals": render_to_string(
            "board/signals.html", frame | {"needs": queue, "done": _recently_done(), "version": assets.version()}
        ),
        "banner": _slot("banner", view),
    }
    if view.page == needs.PAGE:
        return regions | {"page": needs.cards(queue, view)}
    if view.page:
        page = PAGES[view.page]
        return regions | {"page": render_to_string(page.template, {"view": view, **(page.fill(view) or {})})}
    return regions | {
        "header": _slot("header", view),
        "side": _slot("side", view),
        "tray": needs.cards([need for need in queue if not view.room or need.room in (None, view.room)], view),
        "targets": render_to_string("board/targets.html", {"view": view, "agents": _addressable(view)}),
    }


def _slot(position: str, view: View) -> SafeString:
    filled = ((part.template, part.fill(view)) for part in SLOTS if part.position == position)
    shown = (render_to_string(name, {"view": view, **context}) for name, context in filled if context is not None)
    return mark_safe("".join(shown))


def _addressable(view: View) -> list[tuple[int, str, str]]:
    members = Agent.objects.filter(room__in=view.rooms, left_at=None)
    return list(members.order_by("key").values_list("pk", "name", "room__label"))


def _recently_done() -> list[Message]:
    newest = Message.objects.aggregate(newest=Max("pk"))["newest"] or 0
    done = Message.objects.filter(pk__gt=newest - RECENT, is_done=True, from_human=False)
    return list(done.select_related("room").order_by("-pk")[:5])
