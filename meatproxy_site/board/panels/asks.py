"""Asks in Needs you."""

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from meatproxy_site.board import person
from meatproxy_site.board.extensions import Need, action, ending, need_source
from rooms.models import Ask
from rooms.work import asks, fields

# A longer question is cut in the notification, and stands under the heading.
TITLE_LENGTH = 160


@need_source
def open_asks() -> list[Need]:
    return [_need(ask) for ask in asks.waiting()]


def _need(ask: Ask) -> Need:
    opening, _, rest = ask.text.partition("\n")
    if len(opening) > TITLE_LENGTH:
        opening, rest = "", ask.text
    return Need(
        f"ask-{ask.pk}",
        f"{ask.agent.name} asks: {fields.shortened(ask.text, TITLE_LENGTH)}",
        ask.raised_at,
        ask.agent.room,
        "board/ask.html",
        {"ask": ask, "rest": rest.strip("\n"), "answer_length": asks.ANSWER_LENGTH},
        icon="ask",
        heading=f"{ask.agent.name} asks: {opening}",
    )


@ending("asks/<int:ask_id>")
def of_ask(request: HttpRequest, ask_id: int) -> str:
    ask = get_object_or_404(Ask, pk=ask_id)
    match ask.ending:
        case Ask.Ending.ANSWERED:
            return f"This was answered by {ask.answered_by}: “{fields.shortened(ask.answer, TITLE_LENGTH)}”."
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
    asks.answer(get_object_or_404(Ask, pk=ask_id), person.name_of(request), request.POST.get("answer", ""))


@action("asks/<int:ask_id>/options/<int:number>")
def choose_option(request: HttpRequest, ask_id: int, number: int) -> None:
    ask = get_object_or_404(Ask, pk=ask_id)
    asks.answer(ask, person.name_of(request), asks.option_of(ask, number))


@action("asks/<int:ask_id>/dismiss")
def dismiss_ask(request: HttpRequest, ask_id: int) -> None:
    asks.dismiss(get_object_or_404(Ask, pk=ask_id))
