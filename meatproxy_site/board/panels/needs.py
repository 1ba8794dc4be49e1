"""The buttons of a need's plain card."""

from django.http import HttpRequest

from meatproxy_site.board import sign_in
from meatproxy_site.board.extensions import action
from rooms.needs import handling


@action("needs/choices/<int:number>/<path:key>")
def choose_for_need(request: HttpRequest, number: int, key: str) -> str:
    return handling.choose(handling.find(key), number, sign_in.name_of(request))


@action("needs/dismiss/<path:key>")
def dismiss_need(request: HttpRequest, key: str) -> None:
    handling.dismiss(handling.find(key))
