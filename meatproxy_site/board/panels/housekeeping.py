"""Archiving rooms and marking them read."""

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from meatproxy_site.board.extensions import Context, action, slot
from meatproxy_site.board.view import View
from rooms.members import directory
from rooms.models import Room
from rooms.transcripts import read_marks


@slot("header", "board/room_menu.html", order=90)
def room_menu(view: View) -> Context | None:
    return {} if view.rooms else None


@slot("banner", "board/archived.html")
def archived(view: View) -> Context | None:
    if view.room:
        return {} if view.room.archived_at else None
    return {} if view.archived_rooms and not view.rooms and not view.page else None


@action("rooms/<int:room_id>/archive")
def archive_room(request: HttpRequest, room_id: int) -> None:
    directory.archive(get_object_or_404(Room, pk=room_id))


@action("rooms/<int:room_id>/restore")
def restore_room(request: HttpRequest, room_id: int) -> None:
    directory.restore(get_object_or_404(Room, pk=room_id))


@action("read-all")
def mark_all_read(request: HttpRequest) -> None:
    read_marks.mark_rooms(Room.objects.all())


@action("rooms/<int:room_id>/read")
def mark_room_read(request: HttpRequest, room_id: int) -> None:
    read_marks.mark_rooms(Room.objects.filter(pk=room_id))
