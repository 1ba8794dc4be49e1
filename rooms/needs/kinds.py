"""The needs that arise in rooms."""

from collections.abc import Iterator
from functools import partial

from rooms.mail import lines, turns, unheard
from rooms.members import presence
from rooms.models import Ask, Exchange
from rooms.needs.registry import Choice, Command, Need, finds_needs
from rooms.work import asks, fields

# A longer question is cut in a notification, and stands under its card's heading.
QUESTION_LENGTH = 160
WHY_UNHEARD = {presence.Presence.EXPECTED: "has not joined", presence.Presence.LEFT: "has left"}


@finds_needs
def open_asks() -> Iterator[Need]:
    """A client's dialog is stored as one ask for each of its questions."""
    for ask in asks.waiting():
        opening, _, rest = ask.text.partition("\n")
        if len(opening) > QUESTION_LENGTH:
            opening, rest = "", ask.text
        text = f"{ask.agent.name} asks: {fields.shortened(ask.text, QUESTION_LENGTH)}"
        details = {"ask": ask, "opening": opening, "rest": rest.strip("\n"), "answer_length": asks.ANSWER_LENGTH}
        yield Need(
            "ask",
            ask.pk,
            text,
            ask.raised_at,
            ask.agent.room,
            ask.agent,
            details=details,
            alert="has a dialog open" if ask.dialog_id else "asks you a question",
            body="\n".join(
                filter(None, [ask.text if len(" ".join(ask.text.split())) > QUESTION_LENGTH else "", ask.detail])
            ),
            choices=[Choice(option, partial(_answer, ask, words=option)) for option in ask.options],
            answer=partial(_answer, ask),
            dismiss=partial(asks.dismiss, ask),
        )


def _answer(ask: Ask, person: str, words: str) -> str:
    return f"Answered {ask.agent.name}: {asks.answer(ask, person, words).answer}"


@finds_needs
def exchanges_at_their_cap() -> Iterator[Need]:
    for exchange in filter(turns.waits_for_human, turns.open_exchanges()):
        text, since = (
            f"Turn cap reached{f' for {exchange.task}' if exchange.task else ''} ({turns.used(exchange)})",
            exchange.last_at,
        )
        yield Need(
            "cap",
            exchange.pk,
            text,
            since,
            exchange.room,
            body=f"The agents can only say DONE until you let them go on.{_kept_in(exchange)}",
            alert="has reached its turn cap",
            commands=[Command("let them go on", ["meat-proxy", "continue", "--room", exchange.room.label])],
        )


@finds_needs
def unheard_mail() -> Iterator[Need]:
    for mail in unheard.find():
        agent = mail.agent
        identity = f"{agent.pk}-{mail.first_id}"
        why = WHY_UNHEARD.get(presence.of(agent), "is not listening")
        prompt = f'Listen on Meat Proxy as "{agent.name}" in room "{agent.room.label}".'
        yield Need(
            "unheard",
            identity,
            f"{agent.name} {why}",
            mail.since,
            agent.room,
            agent,
            mail.expires_at,
            {"mail": mail, "prompt": prompt},
            alert=f"has mail, but {why}",
            body=f"It has mail. Paste this into its chat: {prompt}",
            dismiss=partial(unheard.dismiss, agent, mail.last_id),
        )


def _kept_in(exchange: Exchange) -> str:
    kept = exchange.room.kept_messages.filter(task=exchange.task)
    senders = dict.fromkeys(kept.order_by("pk").values_list("sender__name", flat=True))
    return f" What {lines.listed(senders, 3)} tried to send is kept, and is delivered then." if senders else ""
