"""Asks in Needs you."""

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from meatproxy_site.board import person
from meatproxy_site.board.extensions import Need, action, need_source
from rooms.models import Ask
from rooms.work import asks, fields

# A longer question is cut in the heading and the notification, and shown whole under it.
TITLE_LENGTH = 160


@need_source
def open_asks() -> list[Need]:
    return [_need(ask) for ask in asks.waiting()]


def _need(ask: Ask) -> Need:
    summary = fields.shortened(ask.text, TITLE_LENGTH)
    context = {"ask": ask, "is_cut": summary != ask.text, "answer_length": asks.ANSWER_LENGTH}
    title = f"{ask.agent.name} asks: {summary}"
    return Need(f"ask-{ask.pk}", title, ask.raised_at, ask.agent.room, "board/ask.html", context, icon="ask")


@action("asks/<int:ask_id>/answer")
def answer_ask(request: HttpRequest, ask_id: int) -> None:
    asks.answer(get_object_or_404(Ask, pk=ask_id), person.name_of(request), request.POST.get("answer", ""))


@action("asks/<int:ask_id>/options/<int:number>")
def choose_option(request: HttpRequest, ask_id: int, number: int) -> None:
    ask = get_object_or_404(Ask, pk=ask_id)
    asks.answer(ask, person.name_of(request), asks.option_of(ask, number))


@action("asks/<int:ask_id>/dismiss")
def dismiss_ask(request: HttpRequest, ask_id: int) -> None:
    asks.dismiss(get_object_or_404(Ask, pk=ask_id))
