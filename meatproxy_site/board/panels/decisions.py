"""A room's pinned decisions."""

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from meatproxy_site.board import sign_in
from meatproxy_site.board.extensions import Context, action, slot
from meatproxy_site.board.view import View
from rooms.models import Room
from rooms.work import decisions


@slot("side", "board/decisions.html", order=25)
def pinned(view: View) -> Context | None:
    if not view.room:
        return None
    return {"decisions": decisions.of(view.room), "most": decisions.MOST, "length": decisions.TEXT_BYTES}


@action("rooms/<int:room_id>/decisions")
def pin_decision(request: HttpRequest, room_id: int) -> None:
    decisions.pin(sign_in.name_of(request), get_object_or_404(Room, pk=room_id), request.POST.get("text", ""))


@action("rooms/<int:room_id>/decisions/<int:number>/unpin")
def unpin_decision(request: HttpRequest, room_id: int, number: int) -> None:
    decisions.unpin(get_object_or_404(Room, pk=room_id), number)
