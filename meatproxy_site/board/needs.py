"""Needs you: one queue, across rooms, of what waits for the human."""

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from meatproxy_site.board.extensions import NEED_SOURCES, Need
from meatproxy_site.board.view import View

PAGE = "needs-you"
# More cards than anyone works through at once. The count stays true, and the rest move up.
SHOWN = 50
# Under a transcript, which must stay readable. The rest are named in one line.
SHOWN_IN_TRAY = 2
# A card that is being answered stays in the tray when older ones, as of a restored room, push it back this far.
HELD_IN_TRAY = 6


def queue() -> list[Need]:
    """Oldest first, so that a new card never moves the one that is being answered."""
    return sorted((need for source in NEED_SOURCES for need in source()), key=lambda need: (need.since, need.key))


def cards(needs: list[Need], view: View) -> SafeString:
    bodies = [
        (need, render_to_string(need.template, {"need": need, "view": view, **need.context}) if need.template else "")
        for need in needs[: SHOWN if view.page else HELD_IN_TRAY]
    ]
    shown = SHOWN if view.page else SHOWN_IN_TRAY
    return render_to_string("board/needs.html", {"view": view, "cards": bodies, "shown": shown, "rest": needs[shown:]})
