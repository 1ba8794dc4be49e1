"""Answering and dismissing asks."""

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from meatproxy_site.board import sign_in
from meatproxy_site.board.extensions import action, ending
from rooms.models import Ask
from rooms.work import asks, fields

# Enough of an answer to recognise it by.
QUOTED_LENGTH = 160


@ending("asks/<int:ask_id>")
def of_ask(request: HttpRequest, ask_id: int) -> str:
    ask = get_object_or_404(Ask, pk=ask_id)
    match ask.ending:
        case Ask.Ending.ANSWERED:
            return f"This was answered by {ask.answered_by}: “{fields.shortened(ask.answer, QUOTED_LENGTH)}”."
        case Ask.Ending.DISMISSED:
            return "This was dismissed."
        case Ask.Ending.CLOSED:
            return f"This was closed in {ask.agent.name}'s terminal."
        case Ask.Ending.WITHDRAWN if Ask.objects.open().filter(agent=ask.agent, dialog=None).exists():
            return f"{ask.agent.name} has replaced this question with a new one."
        case _ if ask.agent.left_at:
            return f"{ask.agent.name} has left, so this was withdrawn."
        case Ask.Ending.WITHDRAWN:
            return f"{ask.agent.name} has withdrawn this question."
    if Ask.objects.open().filter(pk=ask.pk).exists():
        return "Older cards have taken this one's place. Answer it in Needs you."
    return "This can no longer be answered from here: its chat or dialog is out of reach."


@action("asks/<int:ask_id>/answer")
def answer_ask(request: HttpRequest, ask_id: int) -> None:
    asks.answer(get_object_or_404(Ask, pk=ask_id), sign_in.name_of(request), request.POST.get("answer", ""))


@action("asks/<int:ask_id>/options/<int:number>")
def choose_option(request: HttpRequest, ask_id: int, number: int) -> None:
    ask = get_object_or_404(Ask, pk=ask_id)
    asks.answer(ask, sign_in.name_of(request), asks.option_of(ask, number))


@action("asks/<int:ask_id>/dismiss")
def dismiss_ask(request: HttpRequest, ask_id: int) -> None:
    asks.dismiss(get_object_or_404(Ask, pk=ask_id))
