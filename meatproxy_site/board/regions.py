"""The parts of the frame that follow the database. The page shows them all; the socket sends those that changed."""

from django.db.models import Max
from django.template.loader import render_to_string
from django.utils.safestring import SafeString, mark_safe

from meatproxy_site.board import assets
from meatproxy_site.board.extensions import PAGES, SLOTS, page
from meatproxy_site.board.view import View
from rooms.models import Agent, Message
from rooms.needs import registry
from rooms.needs.registry import Need

# A DONE is notified if it is among this many of the newest messages when the board next looks.
RECENT = 1_000
NEEDS_PAGE = "needs-you"
# More cards than anyone works through at once. The count stays true, and the rest move up.
CARDS_ON_PAGE = 50
# Under a transcript, which must stay readable. The rest are named in one line.
CARDS_IN_TRAY = 2
# A card that is being answered stays in the tray when older ones, as of a restored room, push it back this far.
HELD_IN_TRAY = 6


@page(NEEDS_PAGE, "Needs you", "board/needs.html", order=0)
def needs_you(view: View) -> None:
    """`of` fills this page itself, from the needs that it has already read for the count."""


def of(view: View) -> dict[str, SafeString]:
    """HTML by the name of its region."""
    queue = registry.current()
    frame = {"view": view, "need_count": len(queue)}
    pages = sorted(PAGES.values(), key=lambda each: each.order)
    rooms_in_need = {need.room.pk for need in queue if need.room}
    regions = {
        "nav": render_to_string(
            "board/nav.html", frame | {"pages": pages, "archived": view.archived_rooms, "needy": rooms_in_need}
        ),
        "signals": render_to_string(
            "board/signals.html", frame | {"needs": queue, "done": _recently_done(queue), "version": assets.version()}
        ),
        "banner": _slot("banner", view),
    }
    if view.page == NEEDS_PAGE:
        return regions | {"page": _cards(queue, view)}
    if view.page:
        shown = PAGES[view.page]
        return regions | {"page": render_to_string(shown.template, {"view": view, **(shown.fill(view) or {})})}
    return regions | {
        "header": _slot("header", view),
        "side": _slot("side", view),
        "tray": _cards([need for need in queue if not view.room or need.room in (None, view.room)], view),
        "targets": render_to_string("board/targets.html", {"view": view, "agents": _addressable(view)}),
    }


def _cards(queue: list[Need], view: View) -> SafeString:
    shown, held = (CARDS_ON_PAGE, CARDS_ON_PAGE) if view.page else (CARDS_IN_TRAY, HELD_IN_TRAY)
    cards = [
        render_to_string(
            [f"board/needs/{need.kind}.html", "board/need.html"],
            {"need": need, "view": view, "is_behind": place >= shown, **need.details},
        )
        for place, need in enumerate(queue[:held])
    ]
    return render_to_string("board/needs.html", {"view": view, "cards": cards, "shown": shown, "rest": queue[shown:]})


def _slot(position: str, view: View) -> SafeString:
    filled = ((part.template, part.fill(view)) for part in SLOTS if part.position == position)
    shown = (render_to_string(name, {"view": view, **context}) for name, context in filled if context is not None)
    return mark_safe("".join(shown))


def _addressable(view: View) -> list[tuple[int, str, str]]:
    members = Agent.objects.filter(room__in=view.rooms, left_at=None)
    return list(members.order_by("key").values_list("pk", "name", "room__label"))


def _recently_done(queue: list[Need]) -> list[Message]:
    """Those that have no card. One that finished the job is notified as a need, under the same key."""
    carded = {need.identity for need in queue if need.kind == "finished"}
    newest = Message.objects.aggregate(newest=Max("pk"))["newest"] or 0
    done = Message.objects.filter(pk__gt=newest - RECENT, is_done=True, from_human=False)
    return [each for each in done.select_related("room").order_by("-pk")[:5] if each.pk not in carded]
