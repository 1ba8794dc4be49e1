"""Turns used, and Keep going."""

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from meatproxy_site.board import sign_in
from meatproxy_site.board.extensions import Context, action, slot
from meatproxy_site.board.view import View
from rooms.home.config import config
from rooms.mail import messages, turns
from rooms.models import Exchange, Room

# Those nearest their cap. More would push the agents out of sight.
SHOWN_IN_BRIEF = 5


def _meter(exchange: Exchange | None) -> Context:
    level = (
        "capped" if exchange and turns.is_capped(exchange) else "near" if exchange and turns.warning(exchange) else ""
    )
    return {"exchange": exchange, "used": turns.used(exchange), "cap": config().max_turns, "level": level}


@slot("header", "board/turns.html", order=10)
def turns_in_room(view: View) -> Context | None:
    return _meter(turns.current(view.room)) if view.room else None


@slot("side", "board/exchanges.html", order=5)
def turns_in_all_rooms(view: View) -> Context | None:
    if view.room or not (exchanges := turns.open_exchanges()):
        return None
    brief = view.is_brief("exchanges")
    most = SHOWN_IN_BRIEF if brief else None
    longest = sorted(exchanges, key=lambda exchange: (-exchange.turns, exchange.pk))[:most]
    meters = [_meter(exchange) for exchange in sorted(longest, key=lambda exchange: exchange.room.key)]
    return {"meters": meters, "more": len(exchanges) - len(meters), "brief": brief}


@action("rooms/<int:room_id>/keep-going")
def keep_going(request: HttpRequest, room_id: int) -> None:
    room = get_object_or_404(Room, pk=room_id)
    messages.keep_going(sign_in.name_of(request), room, request.GET.get("after", ""))
